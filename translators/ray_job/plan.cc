#include "translators/ray_job/plan.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/core/array.h"
#include "translators/core/job_lists.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"
#include "translators/emulation/runtime_call.h"
#include "translators/launch/read_back.h"
#include "translators/ray_job/driver_programs.h"
#include "translators/ray_job/entrypoint.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"

namespace jobglot::ray_job {
namespace {

using document::Cursor;
using document::Node;

// Ray copies the entrypoint to the top of the log, so the driver itself is in a variable.
constexpr absl::string_view kBeforePlan = "python3 -c \"$JOBGLOT_DRIVER\" <<'PLAN'\n";
constexpr absl::string_view kAfterPlan = "PLAN\n";

// Text of several lines is a list of them.
Node FromText(absl::string_view text) {
  if (!absl::StrContains(text, '\n')) return Node::String(text);
  return Node::StringList(std::vector<absl::string_view>(absl::StrSplit(text, '\n')));
}

std::string ToText(const Node& node) {
  if (!node.is_list()) return node.text();
  return absl::StrJoin(node.children(), "\n",
                       [](std::string* out, const Node& line) { out->append(line.text()); });
}

void AddUnlessNull(Node& map, absl::string_view key, Node value) {
  if (!value.is_null()) map.Add(key, std::move(value));
}

constexpr absl::string_view kActionPrefix = "EXIT_ACTION_";

Node WriteExitRule(const v1::ExitRule& rule) {
  Node node;
  node.Add("action", absl::AsciiStrToLower(
                         absl::StripPrefix(v1::ExitAction_Name(rule.action()), kActionPrefix)));
  Node& codes = node.Add("codes", Node::List());
  for (const int32_t code : rule.codes()) codes.Append(Node::Int(code));
  if (rule.others()) node.Add("others", Node::Bool(true));
  if (!rule.container().empty()) node.Add("container", rule.container());
  return node;
}

void ReadExitRule(const Node& node, v1::ExitRule& rule) {
  v1::ExitAction action = v1::EXIT_ACTION_UNSPECIFIED;
  v1::ExitAction_Parse(absl::StrCat(kActionPrefix, absl::AsciiStrToUpper(node.TextAt("action"))),
                       &action);
  rule.set_action(action);
  for (const Node& code : Below(node, {"codes"}).children()) {
    rule.add_codes(static_cast<int32_t>(code.as_int()));
  }
  rule.set_others(Below(node, {"others"}).as_bool());
  rule.set_container(std::string(node.TextAt("container")));
}

Node WriteRetries(const v1::Retries& retries) {
  Node node;
  if (retries.limit() > 0) node.Add("limit", Node::Int(retries.limit()));
  if (retries.scope() != v1::RETRY_SCOPE_UNSPECIFIED) {
    node.Add("scope", retries.scope() == v1::RETRY_SCOPE_JOB ? "job" : "element");
  }
  if (retries.has_count_lost_nodes()) {
    node.Add("count_lost_nodes", Node::Bool(retries.count_lost_nodes()));
  }
  if (retries.in_place()) node.Add("in_place", Node::Bool(true));
  for (const v1::ExitRule& rule : retries.exit_rules()) {
    node.At("exit_rules").Append(WriteExitRule(rule));
  }
  return node;
}

void ReadRetries(const Cursor& node, v1::Retries& retries) {
  retries.set_limit(node.TakeInt32("limit").value_or(0));
  if (const auto scope = node.TakeString("scope")) {
    retries.set_scope(*scope == "job" ? v1::RETRY_SCOPE_JOB : v1::RETRY_SCOPE_ELEMENT);
  }
  if (const auto counts = node.TakeBool("count_lost_nodes")) retries.set_count_lost_nodes(*counts);
  retries.set_in_place(node.TakeBool("in_place").value_or(false));
  for (const Cursor& rule : node.Items("exit_rules")) {
    ReadExitRule(rule.node(), *retries.add_exit_rules());
  }
}

Node WriteBundle(Reservation reservation) {
  Node bundle;
  AddUnlessNull(bundle, "CPU", std::move(reservation.cpus));
  AddUnlessNull(bundle, "GPU", std::move(reservation.gpus));
  AddUnlessNull(bundle, "memory", std::move(reservation.memory));
  for (const Node& other : reservation.other.children()) bundle.Add(other.key(), other);
  return bundle;
}

std::string CountIn(const Node& amount) {
  const absl::StatusOr<Quantity> millis = ParseMillis(amount.CanonicalText());
  return millis.ok() ? FormatMillis(millis->value) : "";
}

void ReadBundle(const Node& bundle, v1::Resources& resources) {
  for (const Node& amount : bundle.children()) {
    if (amount.key() == "CPU") {
      resources.set_cpu(CountIn(amount));
    } else if (amount.key() == "GPU") {
      resources.set_gpus(CountIn(amount));
    } else if (amount.key() != "memory") {
      (*resources.mutable_other())[amount.key()] = CountIn(amount);
    } else if (amount.kind() == Node::Kind::kInt && amount.as_int() >= 0) {
      resources.set_memory(FormatBytes(amount.as_int()));
    }
  }
}

void WriteContainer(const v1::Container& container, Node& group) {
  if (!container.name().empty()) group.Add("container", container.name());
  Node env;
  for (const v1::EnvVar& variable : container.env()) {
    if (variable.has_value()) {
      env.Add(variable.name(), variable.value());
    } else if (variable.has_fact()) {
      const std::string fact = absl::AsciiStrToLower(v1::Fact_Name(variable.fact()));
      env.Add(variable.name(), Node::Map()).Add("fact", absl::StripPrefix(fact, "fact_"));
    }
  }
  AddUnlessNull(group, "env", std::move(env));
  Node& command = group.Add("command", Node::List());
  for (const std::string& word : WordsOf(container)) command.Append(FromText(word));
}

void ReadContainer(const Cursor& group, v1::Container& container) {
  std::vector<std::string> words;
  for (const Cursor& word : group.Items("command")) words.push_back(ToText(word.node()));
  SetWords(words, container);
  container.set_name(group.TakeString("container").value_or(""));
  for (const Cursor& entry : group.Map("env").Children()) {
    v1::EnvVar& variable = AppendVariable(container, entry.node().key());
    v1::Fact fact = v1::FACT_UNSPECIFIED;
    if (v1::Fact_Parse("FACT_" + absl::AsciiStrToUpper(entry.node().TextAt("fact")), &fact)) {
      variable.set_fact(fact);
    } else {
      variable.set_value(entry.node().text());
    }
  }
}

Node WriteGroup(const v1::Job& job, int index, const Program& program, Report& report) {
  const v1::TaskGroup& group = job.groups(index);
  Node node = Node::Map();
  if (!group.name().empty()) node.Add("name", group.name());
  if (const int64_t replicas = ShapeOf(group).replicas; group.has_replicas() || replicas > 1) {
    node.Add("replicas", Node::Int(replicas));
  }
  if (group.has_tasks()) node.Add("tasks", Node::Int(group.tasks()));
  if (group.has_tasks_per_replica()) {
    node.Add("tasks_per_replica", Node::Int(group.tasks_per_replica()));
  }
  if (group.auxiliary()) node.Add("auxiliary", Node::Bool(true));
  if (group.has_termination_grace()) {
    node.Add("grace", Node::Int(group.termination_grace().seconds()));
  }
  if (!program.images[index].empty()) node.Add("image", program.images[index]);
  AddUnlessNull(node, "resources", WriteBundle(ReservationOf(job, index, report)));
  const v1::Container& first = group.containers(0);
  if (program.script.empty()) {
    WriteContainer(first, node);
  } else if (!job.retries().exit_rules().empty() && !first.name().empty()) {
    node.Add("container", first.name());
  }
  if (!program.calls.empty()) node.Add("call", Node::StringList(program.calls[index]));
  return node;
}

void ReadGroup(const Cursor& node, v1::TaskGroup& group) {
  group.set_name(node.TakeString("name").value_or(""));
  if (const auto count = node.TakeInt32("replicas")) group.set_replicas(*count);
  if (const auto count = node.TakeInt32("tasks")) group.set_tasks(*count);
  if (const auto count = node.TakeInt32("tasks_per_replica")) group.set_tasks_per_replica(*count);
  group.set_auxiliary(node.TakeBool("auxiliary").value_or(false));
  if (const auto grace = node.TakeInt("grace")) {
    group.mutable_termination_grace()->set_seconds(*grace);
  }
  v1::Container& container = *group.add_containers();
  ReadContainer(node, container);
  container.set_image(node.TakeString("image").value_or(""));
  if (const Cursor bundle = node.Map("resources")) {
    ReadBundle(bundle.node(), *container.mutable_resources());
  }
}

}  // namespace

Node WritePlan(const v1::Job& job, const Program& program, Report& report) {
  Node plan;
  if (job.kind() == v1::JOB_KIND_SERVICE) plan.Add("kind", "service");
  if (job.written_for() == kRay) plan.Add("written_for", kRay);
  if (emulation::RunsUnderRuntime(job)) plan.Add("runtime", Node::Bool(true));
  if (job.has_time_limit()) plan.Add("time_limit", Node::Int(job.time_limit().seconds()));
  if (job.has_deadline()) plan.Add("deadline", Node::Int(job.deadline().seconds()));
  AddUnlessNull(plan, "retries", WriteRetries(job.retries()));
  if (job.has_array()) {
    Node& array = plan.Add("array", Node::Map());
    array.Add("indices", FormatIndices(job.array()));
    if (job.array().has_max_running()) {
      array.Add("max_running", Node::Int(job.array().max_running()));
    }
  }
  Node& groups = plan.Add("groups", Node::List());
  for (int i = 0; i < job.groups_size(); ++i) groups.Append(WriteGroup(job, i, program, report));
  if (!program.script.empty()) plan.Add("script", FromText(program.script));
  return plan;
}

v1::Job ReadPlan(Node plan, Program& program) {
  Report ignored;
  const Cursor root(plan, "", ignored);
  v1::Job job;
  if (root.TakeString("kind")) job.set_kind(v1::JOB_KIND_SERVICE);
  job.set_written_for(root.TakeString("written_for").value_or(""));
  if (const auto limit = root.TakeInt("time_limit")) job.mutable_time_limit()->set_seconds(*limit);
  if (const auto limit = root.TakeInt("deadline")) job.mutable_deadline()->set_seconds(*limit);
  if (root.At("retries") || job.kind() != v1::JOB_KIND_SERVICE) {
    ReadRetries(root.Map("retries"), *job.mutable_retries());
  }
  const Cursor array = root.Map("array");
  if (auto indices = ParseIndices(array.TakeString("indices").value_or("")); indices.ok()) {
    *job.mutable_array() = *std::move(indices);
    if (const auto cap = array.TakeInt32("max_running")) job.mutable_array()->set_max_running(*cap);
  }
  for (const Cursor& group : root.Items("groups")) ReadGroup(group, *job.add_groups());
  if (const Cursor script = root.At("script")) program.script = ToText(script.node());
  return job;
}

std::string EntrypointFor(const Node& plan) {
  return absl::StrCat(kBeforePlan, document::ToJson(plan), kAfterPlan);
}

std::optional<Node> PlanIn(absl::string_view text, const Limits& limits) {
  if (!absl::StrContains(text, kDriverVariable)) return std::nullopt;
  const std::string code = shell::CodeOf(text);
  absl::string_view entrypoint = code;
  if (!absl::ConsumePrefix(&entrypoint, kBeforePlan) ||
      !absl::ConsumeSuffix(&entrypoint, kAfterPlan)) {
    return std::nullopt;
  }
  Report report;
  auto documents = document::Parse(entrypoint, limits, report, document::Dialect::kPlain);
  if (!documents.ok() || documents->size() != 1) return std::nullopt;
  return std::move(documents->front());
}

Node ComparablePlan(Node plan) {
  if (Node* script = plan.Find("script")) {
    plan.Set("script", Node::String(launch::ComparableForm(ToText(*script))));
  }
  for (Node& group : ChildrenAt(plan, "groups")) {
    for (Node& word : ChildrenAt(group, "command")) {
      if (shell::IsScriptRunner(ToText(word))) word = Node();
    }
  }
  return plan;
}

}  // namespace jobglot::ray_job
