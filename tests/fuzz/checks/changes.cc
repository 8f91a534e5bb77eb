#include "tests/fuzz/checks/changes.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "google/protobuf/util/message_differencer.h"
#include "translators/core/job_fields.h"
#include "translators/core/printable.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/document/bind.h"
#include "translators/document/emit.h"
#include "translators/document/struct.h"

namespace jobglot::fuzz {
namespace {

bool HoldsDollar(const v1::Container& container) {
  const auto holds = [](const std::string& text) { return absl::StrContains(text, '$'); };
  return absl::c_any_of(container.command(), holds) || absl::c_any_of(container.args(), holds) ||
         absl::c_any_of(container.env(), [&](const auto& each) { return holds(each.value()); });
}

bool SameAmount(const std::string& a, const std::string& b) {
  const absl::StatusOr<Quantity> left = ParseMillis(a);
  const absl::StatusOr<Quantity> right = ParseMillis(b);
  return left.ok() && right.ok() && left->value == right->value;
}

// Of two ways to say one thing, takes the same each time.
void Respell(v1::Job& job) {
  job.clear_spellings();
  // A Namespace is written before what it holds.
  std::stable_partition(job.mutable_companions()->pointer_begin(),
                        job.mutable_companions()->pointer_end(), [](const v1::Companion* each) {
                          return document::FromStruct(each->object()).TextAt("kind") == "Namespace";
                        });
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    group.clear_spellings();
    for (v1::Volume& volume : *group.mutable_volumes()) {
      if (volume.source_case() == v1::Volume::SOURCE_NOT_SET) volume.mutable_scratch();
    }
    // Slurm alone chooses the counts that a job leaves open.
    if (job.written_for() == "slurm") continue;
    const Shape shape = ShapeOf(group);
    group.set_replicas(static_cast<int32_t>(shape.replicas));
    group.set_tasks_per_replica(static_cast<int32_t>(shape.tasks_per_replica));
  }
  ForEachMutableContainer(job, [](v1::Container& container, ContainerId /*id*/) {
    container.clear_spellings();
    if (!HoldsDollar(container)) container.clear_expand_references();
    // Kubernetes wants such a resource stated twice.
    for (const auto& [name, amount] : container.resources().other()) {
      const auto limit = container.limits().other().find(name);
      if (limit != container.limits().other().end() && SameAmount(limit->second, amount))
        container.mutable_limits()->mutable_other()->erase(name);
    }
    if (container.limits().ByteSizeLong() == 0) container.clear_limits();
  });
}

std::string ValueOf(const document::Node& leaf, const Change& at) {
  const bool is_amount =
      absl::StrContains(at.outline, ".resources.") || absl::StrContains(at.outline, ".limits.");
  const absl::StatusOr<Quantity> amount = ParseMillis(leaf.text());
  return is_amount && amount.ok() ? FormatMillis(amount->value) : document::ToCompactJson(leaf);
}

void AddValues(const document::Node& node, const Change& at, std::string Change::*side,
               std::map<std::string, Change>& changes) {
  static constexpr auto kHolders =
      std::to_array<absl::string_view>({"labels", "annotations", "other", "object", "maps.data",
                                        "binary_data", "node_selector", "native_configs"});
  if (node.empty()) changes.try_emplace(at.path, at).first->second.*side = ValueOf(node, at);
  const bool is_holder = absl::c_any_of(
      kHolders, [&](absl::string_view name) { return absl::EndsWith(at.outline, name); });
  int index = 0;
  for (const document::Node& child : node.children()) {
    AddValues(child,
              {node.is_map() ? JoinPath(at.path, child.key()) : JoinPath(at.path, "", index++),
               node.is_map() && !is_holder ? JoinPath(at.outline, child.key()) : at.outline,
               is_holder && at.holder.empty() ? at.path : at.holder},
              side, changes);
  }
}

bool IsAtOrBelow(const std::string& path, absl::string_view field) {
  const std::string shown = Printable(path, SIZE_MAX);
  absl::string_view rest = shown;
  // A long field is cut short.
  const bool is_cut = absl::ConsumeSuffix(&field, "...");
  return !field.empty() && absl::ConsumePrefix(&rest, field) &&
         (is_cut || rest.empty() || rest.front() == '.' || rest.front() == '[');
}

bool Is(const v1::Diagnostic& diagnostic, Code code) {
  return diagnostic.code() == InfoOf(code).name;
}

bool Explains(const v1::Diagnostic& diagnostic, const Change& change) {
  absl::string_view field = diagnostic.field();
  // An item that goes moves those behind it.
  if (Is(diagnostic, Code::kFieldDropped) && absl::EndsWith(field, "]"))
    field = field.substr(0, field.rfind('['));
  const bool is_new_key = Is(diagnostic, Code::kRenamed) && change.before.empty() &&
                          !change.holder.empty() && absl::StartsWith(field, change.holder);
  return is_new_key || IsAtOrBelow(change.path, field) || Is(diagnostic, Code::kMoreDiagnostics);
}

// What a writer supplies by itself: a name for a container, its own manager, and the job's name
// where Kubernetes needs it again. An empty fragment says nothing either.
bool SaysNothing(const Change& change, const std::string& name) {
  if (change.before.empty())
    return absl::EndsWith(change.outline, "containers.name") || change.outline == "written_for";
  if (!change.after.empty()) return false;
  if (change.before == "{}") return absl::EndsWith(change.path, ".spec");
  return change.before == absl::StrCat("\"", name, "\"") &&
         (absl::EndsWith(change.path, ".spec.subdomain") ||
          absl::EndsWith(change.path, ".labels.app.kubernetes.io/instance"));
}

}  // namespace

std::vector<Change> SilentChanges(v1::Job before, v1::Job after, const Diagnostics& diagnostics) {
  if (google::protobuf::util::MessageDifferencer::Equals(before, after)) return {};
  Respell(before);
  Respell(after);
  std::map<std::string, Change> changes;
  AddValues(document::FromMessage(before), {}, &Change::before, changes);
  AddValues(document::FromMessage(after), {}, &Change::after, changes);

  // What refers to a name follows it.
  std::set<std::pair<std::string, std::string>> renamed;
  for (const v1::Diagnostic& diagnostic : diagnostics) {
    const auto found = changes.find(diagnostic.field());
    if (Is(diagnostic, Code::kRenamed) && found != changes.end() && !found->second.after.empty())
      renamed.emplace(found->second.before, found->second.after);
  }
  std::vector<Change> silent;
  for (const auto& entry : changes) {
    const Change& change = entry.second;
    if (change.before == change.after || SaysNothing(change, after.name()) ||
        renamed.contains({change.before, change.after}) ||
        absl::c_any_of(diagnostics, [&](const auto& each) { return Explains(each, change); }))
      continue;
    silent.push_back(change);
  }
  return silent;
}

}  // namespace jobglot::fuzz
