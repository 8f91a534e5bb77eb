#include "translators/kube/pod/pod_template.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/string_view.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/container.h"
#include "translators/kube/pod/container_parts.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Cursor;
using document::Node;

constexpr absl::string_view kEqualSpelling = "kubernetes:operator-equal";

void ReadPlacement(const Cursor& spec, v1::TaskGroup& group) {
  v1::Placement& placement = *group.mutable_placement();
  TakeEntries(spec, "nodeSelector", "placement.node_selector", *placement.mutable_node_selector());
  if (const Cursor list = spec.At("tolerations")) list.For(spec.Field("placement.tolerations"));
  ExplicitDefault equal;
  for (const Cursor& each : spec.Items("tolerations")) {
    v1::Toleration& toleration = *placement.add_tolerations();
    const Cursor item = ForItem(each, "placement.tolerations", placement.tolerations_size());
    toleration.set_key(TakeText(item, "key"));
    toleration.set_value(TakeText(item, "value"));
    toleration.set_effect(TakeText(item, "effect", "effect"));
    toleration.set_any_value(TakeIf(item, "operator", Node::String("Exists")));
    const Cursor operation = item.At("operator");
    if (!operation || operation.node().text() == "Equal") equal.Add(operation);
    if (auto seconds = TakeSeconds(item, "tolerationSeconds", "duration")) {
      *toleration.mutable_duration() = *std::move(seconds);
    }
  }
  equal.Finish(kEqualSpelling, *group.mutable_spellings());
  if (placement.node_selector().empty() && placement.tolerations().empty()) group.clear_placement();
}

void CheckToleration(const v1::Toleration& toleration, const std::string& field, Report& report) {
  if (toleration.key().empty() ? !toleration.any_value() : !IsQualifiedName(toleration.key())) {
    RefuseText("a taint's key", toleration.key(), kLabelRule, field, report);
  }
  if (!IsLabelValue(toleration.value())) {
    RefuseText("a taint's value", toleration.value(), kLabelRule, field, report);
  }
  if (toleration.any_value() && !toleration.value().empty()) {
    report.Add(Code::kConflict, field, "a toleration for any value cannot name one",
               "remove the value");
  }
}

Node TolerationNode(const v1::Toleration& toleration, bool explicit_equal, const std::string& field,
                    Report& report) {
  CheckToleration(toleration, field, report);
  Node node = Node::Map();
  AddText(node, "key", toleration.key());
  if (toleration.any_value() || explicit_equal) {
    node.Add("operator", toleration.any_value() ? "Exists" : "Equal");
  }
  AddText(node, "value", toleration.value());
  AddText(node, "effect", toleration.effect());
  if (!toleration.has_duration()) return node;
  if (toleration.effect() == "NoExecute") {
    node.Add("tolerationSeconds", Node::Int(toleration.duration().seconds()));
  } else {
    report.Add(Code::kFieldDropped, JoinPath(field, "duration"),
               "Kubernetes takes a duration only with the effect NoExecute", "set that effect");
  }
  return node;
}

void WritePlacement(const v1::TaskGroup& group, const std::string& field, Node& spec,
                    Report& report) {
  const v1::Placement& placement = group.placement();
  Node selector = document::FromStringMap(placement.node_selector());
  for (const Node& label : selector.children()) {
    if (IsQualifiedName(label.key()) && IsLabelValue(label.text())) continue;
    RefuseText("a part of a node's label", IsLabelValue(label.text()) ? label.key() : label.text(),
               kLabelRule, JoinPath(JoinPath(field, "placement.node_selector"), label.key()),
               report);
  }
  AddFilled(spec, "nodeSelector", std::move(selector));
  const bool explicit_equal = HasSpelling(group, kEqualSpelling);
  for (int i = 0; i < placement.tolerations_size(); ++i) {
    spec.At("tolerations")
        .Append(TolerationNode(placement.tolerations(i), explicit_equal,
                               JoinPath(field, "placement.tolerations", i), report));
  }
}

}  // namespace

void ReadTemplate(const Cursor& source, const Facts& facts, int index, v1::Job& job,
                  SourceMap& origins) {
  v1::TaskGroup& group = *job.mutable_groups(index);
  const Cursor pod = source.For(GroupField(index));
  ReadLabels(pod.Map("metadata"), group);
  const Cursor spec = pod.Map("spec");
  if (auto grace = TakeSeconds(spec, "terminationGracePeriodSeconds", "termination_grace")) {
    *group.mutable_termination_grace() = *std::move(grace);
  }
  for (const bool init : {true, false}) {
    auto& containers = init ? *group.mutable_init_containers() : *group.mutable_containers();
    for (const Cursor& item : spec.Items(init ? "initContainers" : "containers")) {
      const ContainerId id{index, containers.size(), init};
      ReadContainer(item.For(id.Field()), init, facts, *containers.Add(), origins);
    }
  }
  if (group.containers().empty()) {
    spec.At("containers")
        .Add(Code::kMissingField, "the pod has no container", "add one, or check the indentation");
  }
  ReadVolumes(spec, group);
  if (const Cursor volumes = spec.At("volumes"); volumes && facts.keeps_defaults)
    KeepZeroValues(volumes.node());
  ReadPlacement(spec, group);
  KeepNative(pod, "PodTemplateSpec", *group.mutable_native_configs(), origins);
}

Node WriteTemplate(const v1::Job& job, int index, const Facts& facts, Node metadata, Node spec,
                   Report& report) {
  const v1::TaskGroup& group = job.groups(index);
  const std::string field = GroupField(index);
  WriteLabels(group.labels(), group.annotations(), field, metadata, report);
  if (group.has_termination_grace()) {
    spec.Add("terminationGracePeriodSeconds", Node::Int(group.termination_grace().seconds()));
  }
  WritePlacement(group, field, spec, report);
  for (int i = 0; i < group.init_containers_size(); ++i) {
    spec.At("initContainers").Append(WriteContainer(job, {index, i, true}, facts, report));
  }
  for (int i = 0; i < group.containers_size(); ++i) {
    spec.At("containers").Append(WriteContainer(job, {index, i, false}, facts, report));
  }
  AddFilled(spec, "volumes", WriteVolumes(job, index, report));
  if (HasSpelling(group, kNoServiceLinksSpelling) &&
      FindNative(group.native_configs(), {"spec", "enableServiceLinks"}) == nullptr)
    spec.Add("enableServiceLinks", Node::Bool(false));
  Node out = Node::Map();
  AddFilled(out, "metadata", std::move(metadata));
  out.Add("spec", std::move(spec));
  ApplyNative(group.native_configs(), field, "PodTemplateSpec", out, report);
  return out;
}

std::optional<google::protobuf::Duration> TakeSharedDeadline(const std::vector<Cursor>& owners,
                                                             absl::string_view field) {
  constexpr absl::string_view kKey = "activeDeadlineSeconds";
  const Cursor first = owners.front().At(kKey);
  const auto agrees = [&](const Cursor& each) { return Holds(each.At(kKey), first.node()); };
  if (!first || !absl::c_all_of(owners, agrees)) return std::nullopt;
  auto seconds = TakeSeconds(owners.front(), kKey, field);
  if (!seconds) return std::nullopt;
  for (const Cursor& each : owners) each.At(kKey).Take();
  return seconds;
}

void WriteTimeLimit(const v1::Job& job, Node& pod_spec, Report& report) {
  if (!job.has_time_limit()) return;
  if (job.time_limit().seconds() > std::numeric_limits<int32_t>::max()) {
    report.Add(Code::kLimitExceeded, "time_limit", "a pod's time limit is at most 68 years",
               "leave it out for no limit");
  }
  pod_spec.Add("activeDeadlineSeconds", Node::Int(job.time_limit().seconds()));
}

}  // namespace jobglot::pod
