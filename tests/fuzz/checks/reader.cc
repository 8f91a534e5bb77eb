#include <array>
#include <map>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tests/fuzz/checks/changes.h"
#include "tests/fuzz/checks/checks.h"
#include "tests/fuzz/checks/examiner.h"
#include "translators/core/encoding.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/engine/run_time_environment.h"

namespace jobglot::fuzz {
namespace {

// A reader takes these, since the request or another target may make up for them. The file's own
// manager would refuse them, and so do its writer and Validate. Each starts what KindOf gives.
constexpr auto kManagersRules = std::to_array<absl::string_view>({
    "IMAGE_REQUIRED",
    "MISSING_FIELD the container has nothing to run",
    "INVALID_VALUE Kubernetes does not take X as ",
    "CONFLICT a toleration for any value cannot name one",
    "CONFLICT each mount needs a path of its own",
    "CONFLICT two ports are called X",
    "CONFLICT Ray does not take X together with an image",
    "LIMIT_EXCEEDED Kubernetes counts failures for each element only up to",
    "LIMIT_EXCEEDED a pods time limit is at most",
    "LIMIT_EXCEEDED a RayJobs time limit is at most",
});

bool BreaksManagersRule(const v1::Diagnostic& error) {
  const std::string kind = KindOf(error);
  return absl::c_any_of(kManagersRules,
                        [&](absl::string_view rule) { return absl::StartsWith(kind, rule); });
}

bool HoldsGeneratedCode(const v1::Job& job) {
  const std::string bytes = job.SerializeAsString();
  return absl::StrContains(bytes, "JOBGLOT_DRIVER") || absl::StrContains(bytes, "\n#: container");
}

// A reader takes these for facts wherever they stand as a writer puts them.
void LiftFacts(v1::Container& container, int64_t replicas, const std::string& written) {
  for (v1::EnvVar& variable : *container.mutable_env()) {
    if (!variable.has_value()) continue;
    const std::string& name = variable.name();
    if (name == "JOBGLOT_SIZE" && variable.value() == absl::StrCat(replicas)) {
      variable.set_fact(v1::FACT_SIZE);
    } else if ((name == "JOBGLOT_HOSTS" || name == "JOBGLOT_ALL_HOSTS") &&
               absl::StrContains(written, variable.value())) {
      variable.set_fact(name == "JOBGLOT_HOSTS" ? v1::FACT_HOSTS : v1::FACT_ALL_HOSTS);
    }
  }
}

// With the variables that the job is given anyway, since it may state any of them or not.
v1::Job AsItRuns(v1::Job job, const BackendTraits& target, const std::string& written) {
  if (target.is_neutral()) return job;
  const auto catalog = BuiltinCatalog();
  Report report;
  PackEnvironment(job, *catalog->backends.Find(target.name), *catalog, {}, report);
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    LiftFacts(container, ShapeOf(job.groups(id.group)).replicas, written);
    // Their order counts only where one can refer to another.
    const auto refers = [](const v1::EnvVar& each) { return absl::StrContains(each.value(), '$'); };
    if (container.expand_references() && absl::c_any_of(container.env(), refers)) return;
    std::map<std::string, v1::EnvVar> latest;
    for (const v1::EnvVar& variable : container.env()) latest[variable.name()] = variable;
    container.clear_env();
    for (const auto& [name, variable] : latest) *container.add_env() = variable;
  });
  return job;
}

void CheckReturn(const v1::DetranslateResponse& read, const BackendTraits& target,
                 const Passage& passage, Faults& faults) {
  const Diagnostics& diagnostics = passage.reply.diagnostics();
  for (const v1::Diagnostic& each : diagnostics) {
    if (!IsError(each) || BreaksManagersRule(each)) continue;
    // The file may hold another manager's job, whose losses someone allowed.
    const auto is_foreign = [&](const v1::Job& job) { return job.written_for() != target.name; };
    if (each.impact() == v1::IMPACT_RESULT && absl::c_any_of(read.jobs(), is_foreign)) continue;
    faults.push_back(
        {absl::StrCat(target.name, " refuses what was read: ", KindOf(each)), Summary(each)});
  }
  if (!passage.jobs) return;
  // A Job that is said to become Indexed gives a meaning to native settings that had none.
  if (absl::c_any_of(diagnostics, [](const auto& each) { return each.field() == "spellings"; }))
    return;
  if (std::ssize(*passage.jobs) != read.jobs_size()) {
    faults.push_back({target.name + " changes the number of jobs", passage.written});
    return;
  }
  for (int i = 0; i < read.jobs_size(); ++i) {
    const v1::Job& after = passage.jobs->at(i);
    // A reader looks into generated code only if it stands as the writer gives it. Writing can undo
    // an edit of its layout, and the two jobs then tell of one file from outside and from inside.
    if (read.jobs(i).written_for() == target.name && after.written_for() != target.name &&
        HoldsGeneratedCode(read.jobs(i)))
      continue;
    std::vector<Change> changes = SilentChanges(read.jobs(i), after, diagnostics);
    // Another manager's environment may stay in the job as text; what that changes shows by itself.
    if (!target.is_neutral() && after.written_for() == target.name)
      std::erase_if(changes, [](const Change& each) { return each.path == "written_for"; });
    if (changes.empty() || SilentChanges(AsItRuns(read.jobs(i), target, passage.written),
                                         AsItRuns(after, target, passage.written), diagnostics)
                               .empty())
      continue;
    Fault& fault = faults.emplace_back();
    fault.kind = absl::StrCat(target.name, " silently changes ", changes.front().outline);
    for (const Change& each : changes)
      absl::StrAppend(&fault.details, each.path, ": ", each.before, " -> ", each.after, "\n");
    absl::StrAppend(&fault.details, Summaries(diagnostics), "== written\n", passage.written);
  }
}

// Moves the first line into the request if it starts with the format's submit command.
void TakeSubmitLine(const Format& format, absl::string_view& input, v1::TranslateRequest& request) {
  const absl::string_view line = input.substr(0, input.find('\n'));
  if (format.submit_command.empty() || !absl::StartsWith(line, format.submit_command) ||
      !IsUtf8(line))
    return;
  for (const absl::string_view word : absl::StrSplit(line, ' '))
    request.mutable_submission()->add_command(std::string(word));
  input = absl::StripPrefix(input.substr(line.size()), "\n");
}

}  // namespace

Faults CheckReader(const Engine& engine, const std::string& format, absl::string_view input) {
  Faults faults;
  Examiner examiner(engine, faults);
  v1::TranslateRequest request;
  TakeSubmitLine(engine.catalog().backends.Find(format)->format, input, request);
  request.mutable_source()->set_raw_content(std::string(input));
  // Detection reads the input in a way of its own, but seldom needs to for an accepted one.
  const v1::Document unnamed = request.source();
  request.mutable_source()->set_format(format);
  const v1::DetranslateResponse read = examiner.Read(request.source(), request.submission());
  if (read.jobs().empty()) {
    examiner.Read(unnamed);
    return faults;
  }
  for (const auto& backend : engine.catalog().backends.all()) {
    const BackendTraits& target = backend->traits;
    const Passage passage = examiner.WriteAndRead(request, target);
    if (target.is_neutral() || target.name == format) CheckReturn(read, target, passage, faults);
  }
  return faults;
}

}  // namespace jobglot::fuzz
