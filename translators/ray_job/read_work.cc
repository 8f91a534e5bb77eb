#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/check_job.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/quantity.h"
#include "translators/launch/differences.h"
#include "translators/launch/read_back.h"
#include "translators/ray_job/driver_programs.h"
#include "translators/ray_job/entrypoint.h"
#include "translators/ray_job/env_vars.h"
#include "translators/ray_job/plan.h"
#include "translators/ray_job/work.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::ray_job {
namespace {

using document::Cursor;
using document::Node;

// An amount finer than a thousandth is left for native_configs.
std::optional<std::string> TakeCount(const Cursor& cursor, absl::string_view field) {
  if (!cursor) return std::nullopt;
  if (!cursor.node().is_number()) {
    const bool quoted = cursor.node().is_string() && Node::Plain(cursor.node().text()).is_number();
    cursor.Add(Code::kWrongType,
               absl::StrCat("expected a number, but found ", Describe(cursor.node().kind())),
               quoted ? "remove the quotes" : "give a number such as 2 or 0.5");
    return std::nullopt;
  }
  const absl::StatusOr<Quantity> amount = ParseMillis(cursor.node().CanonicalText());
  if (!amount.ok()) {
    cursor.Add(Code::kInvalidValue, std::string(amount.status().message()),
               "give a number such as 2 or 0.5");
  }
  if (!amount.ok() || amount->rounded) return std::nullopt;
  cursor.Take(ContainerId{}.Field(field));
  return FormatMillis(amount->value);
}

std::optional<std::string> TakeBytes(const Cursor& cursor) {
  if (!cursor) return std::nullopt;
  const absl::StatusOr<Quantity> bytes = ParseUnits(cursor.node().CanonicalText());
  if (!cursor.node().is_number() || !bytes.ok() || bytes->rounded) {
    cursor.Add(cursor.node().is_number() ? Code::kInvalidValue : Code::kWrongType,
               "expected a whole number of bytes",
               "give the bytes without quotes or a unit: 1073741824 for 1 GiB");
    return std::nullopt;
  }
  cursor.Take(ContainerId{}.Field("resources.memory"));
  return FormatBytes(bytes->value);
}

void ReadResources(const Source& source, v1::Container& container) {
  if (auto cpus = TakeCount(source.num_cpus, "resources.cpu")) {
    container.mutable_resources()->set_cpu(*std::move(cpus));
  }
  if (auto gpus = TakeCount(source.num_gpus, "resources.gpus")) {
    container.mutable_resources()->set_gpus(*std::move(gpus));
  }
  if (auto memory = TakeBytes(source.memory)) {
    container.mutable_resources()->set_memory(*std::move(memory));
  }
  if (!source.resources.Expect(Node::Kind::kMap)) return;
  for (const Cursor& entry : source.resources.Children()) {
    const std::string& name = entry.node().key();
    if (auto amount = TakeCount(entry, absl::StrCat("resources.other.", name))) {
      (*container.mutable_resources()->mutable_other())[name] = *std::move(amount);
    }
  }
}

std::optional<int32_t> SecondsIn(const Cursor& variable) {
  int32_t seconds = 0;
  const bool plain = variable && absl::SimpleAtoi(variable.node().text(), &seconds) &&
                     seconds >= 0 && absl::StrCat(seconds) == variable.node().text();
  return plain ? std::optional(seconds) : std::nullopt;
}

// Those that Ray would change are left for native_configs.
void ReadVariables(const Cursor& variables, v1::TaskGroup& group) {
  v1::Container& container = *group.mutable_containers(0);
  for (const Cursor& entry : variables.Children()) {
    const Node& node = entry.node();
    if (!node.is_string()) continue;
    if (ArrivesUnchanged(node.key(), node.text(), !container.image().empty())) {
      entry.Take(ContainerId{}.Field(JoinPath("", "env", container.env_size())));
      AppendVariable(container, node.key()).set_value(node.text());
    } else if (const auto seconds = SecondsIn(entry); seconds && node.key() == kStopWaitVariable) {
      entry.Take("groups[0].termination_grace");
      group.mutable_termination_grace()->set_seconds(*seconds);
    }
  }
}

// The script, if the entrypoint only gives one to bash. Otherwise empty.
std::string ScriptForBash(absl::string_view entrypoint) {
  if (!absl::StrContains(entrypoint, kBashCall)) return "";
  const std::string code = shell::CodeOf(entrypoint);
  absl::string_view rest = absl::StripSuffix(code, "\n");
  if (!absl::ConsumePrefix(&rest, kBashCall)) return "";
  const auto words = shell::SplitLiteralWords(rest);
  return words && words->size() == 1 ? words->front() : "";
}

// Finds a job in what WriteWork may have written. Each guess stands only if writing it gives the
// same again, apart from comments and unedited helpers.
class Unwrapper {
 public:
  Unwrapper(const Source& source, const Cursor& variables, const Site& site, const Limits& limits)
      : entrypoint_(source.entrypoint),
        variables_(variables),
        site_(site),
        limits_(limits),
        plan_(PlanIn(entrypoint_.node().text(), limits)),
        script_(ScriptForBash(WithoutPrelude(entrypoint_.node().text()))) {}

  bool has_plan() const { return plan_.has_value(); }

  std::optional<v1::Job> FromPlan() const {
    if (!variables_ || !HasUneditedDriver(variables_.node())) return std::nullopt;
    Program program;
    v1::Job job = ReadPlan(*plan_, program);
    if (!program.script.empty()) return FromScript(program.script, std::move(job));
    return Confirm(job, launch::ContainerRuntime::kNone) ? std::optional(std::move(job))
                                                         : std::nullopt;
  }

  // `job` has the entrypoint's image and resources.
  std::optional<v1::Job> FromEntrypoint(const v1::Job& job) const {
    const std::optional<int32_t> wait = SecondsIn(variables_.At(kStopWaitVariable));
    if (!wait || script_.empty()) return std::nullopt;
    v1::Job candidate = job;
    if (const int64_t grace = *wait - kCleanupSeconds; grace != launch::kUsualGraceSeconds) {
      candidate.mutable_groups(0)->mutable_termination_grace()->set_seconds(grace);
    }
    return FromScript(script_, std::move(candidate));
  }

  // For when neither has found a job.
  void ReportGeneratedText() const {
    ReportEditedPrelude(entrypoint_.node().text(), entrypoint_.place(), entrypoint_.report());
    if (launch::IsLaunchScript(script_)) {
      shell::ReportNotReadBackAt(script_, entrypoint_.place(), entrypoint_.report());
    } else if (variables_) {
      ReportUnreadDriver(variables_.node(), entrypoint_.place(), entrypoint_.report());
    }
  }

 private:
  std::optional<v1::Job> FromScript(absl::string_view script, v1::Job job) const {
    const std::optional<launch::ScriptFields> fields = launch::ReadBack(script);
    if (!fields || fields->job.groups_size() != job.groups_size()) return std::nullopt;
    launch::MergeFields(fields->job, job);
    if (fields->runtime == launch::ContainerRuntime::kNone) {
      ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
        const auto& containers = job.groups(id.group).containers();
        if (!containers.empty()) container.set_image(containers[0].image());
      });
    }
    if (!launch::ConfirmReadBack(job, [&] { return Confirm(job, fields->runtime); })) {
      return std::nullopt;
    }
    return job;
  }

  bool Confirm(v1::Job& job, launch::ContainerRuntime runtime) const {
    Report checks;
    CheckJob(job, limits_, checks);
    if (checks.has_errors()) return false;
    // The job may have been written with the source's profile, or with none.
    for (Site site : {site_, Site()}) {
      site.image_uri = runtime == launch::ContainerRuntime::kNone;
      site.has_pods = site_.has_pods;
      site.sets_up_pods = !plan_ || plan_->Find("script") != nullptr;
      site.launch.runtime = runtime;
      Report report;
      const Work work = WriteWork(job, site, nullptr, report);
      if (!report.has_errors() && IsSame(work.entrypoint) && TakeVariables(work)) return true;
    }
    return false;
  }

  bool IsSame(const std::string& written) const {
    if (!plan_) {
      return launch::ComparableForm(ScriptForBash(WithoutPrelude(written))) ==
             launch::ComparableForm(script_);
    }
    std::optional<Node> plan = PlanIn(written, limits_);
    return plan && ComparablePlan(*std::move(plan)) == ComparablePlan(*plan_);
  }

  // Takes the work's variables, if the source has them all. Its helpers may be other ones.
  bool TakeVariables(const Work& work) const {
    const Node* written = work.runtime_env.Find("env_vars");
    const bool all_there =
        written != nullptr && absl::c_all_of(written->children(), [&](const Node& each) {
          const Cursor own = variables_.At(each.key());
          if (own && own.node() == each) return true;
          return IsHelper(each) && (!own || IsHelper(own.node()));
        });
    if (!all_there) return false;
    for (const Cursor& own : variables_.Children()) {
      const bool for_driver = IsHelper(own.node()) || own.node().key() == kHostNameVariable;
      if (written->Find(own.node().key()) != nullptr || (plan_ && for_driver)) own.Take();
    }
    return true;
  }

  const Cursor& entrypoint_;
  const Cursor& variables_;
  const Site& site_;
  const Limits& limits_;
  std::optional<Node> plan_;
  std::string script_;
};

bool CheckEntrypoint(const Cursor& entrypoint) {
  if (entrypoint && !entrypoint.Expect(Node::Kind::kString)) return false;
  if (entrypoint && !absl::StripAsciiWhitespace(entrypoint.node().text()).empty()) return true;
  entrypoint.Add(Code::kMissingField, "there is no entrypoint",
                 R"(give the shell command to run, such as "python train.py")");
  return false;
}

}  // namespace

void ReadWork(const Source& source, const Site& site, const Limits& limits, ParsedJob& parsed) {
  source.runtime_env.Expect(Node::Kind::kMap);
  const Cursor variables = source.runtime_env.Map("env_vars");
  for (const Cursor& entry : variables.Children()) entry.Expect(Node::Kind::kString);
  std::optional<Unwrapper> unwrapper;
  if (CheckEntrypoint(source.entrypoint)) unwrapper.emplace(source, variables, site, limits);
  source.entrypoint.Take(GroupField(0));
  const auto adopt = [&](const std::optional<v1::Job>& job) {
    if (!job) return false;
    parsed.job.MergeFrom(*job);
    if (variables) KeepRuntimesArchitecture(variables.node(), parsed.job);
    for (const char* field : {"kind", "time_limit", "deadline", "retries", "array", "groups"}) {
      parsed.origins.Record(field, source.entrypoint.place());
    }
    return true;
  };
  if (unwrapper && unwrapper->has_plan() && adopt(unwrapper->FromPlan())) return;

  v1::Job job;
  job.set_written_for(std::string(kRay));
  job.mutable_retries()->set_limit(0);
  job.mutable_retries()->set_count_lost_nodes(true);
  v1::Container& container = *job.add_groups()->add_containers();
  ReadResources(source, container);
  container.set_image(
      source.runtime_env.TakeString("image_uri", ContainerId{}.Field("image")).value_or(""));
  const std::string whole = unwrapper ? source.entrypoint.node().text() : "";
  const absl::string_view text = WithoutPrelude(whole);
  if (!unwrapper || !adopt(unwrapper->FromEntrypoint(job))) {
    if (unwrapper) {
      unwrapper->ReportGeneratedText();
      container.MergeFrom(ContainerOf(text));
    }
    ReadVariables(variables, *job.mutable_groups(0));
    parsed.job.MergeFrom(job);
  }
  if (text != whole) {
    parsed.job.mutable_groups(0)->mutable_containers(0)->add_spellings(
        std::string(kPreludeSpelling));
  }
}

}  // namespace jobglot::ray_job
