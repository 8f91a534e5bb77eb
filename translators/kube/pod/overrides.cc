#include <algorithm>
#include <array>
#include <initializer_list>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/shape.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/backend_tables.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_names.h"

namespace jobglot::pod {
namespace {

using document::Node;
using KeyNames = absl::Span<const absl::string_view>;

// The labels by which selectors find a job's pods.
constexpr auto kJobNameLabels = std::to_array<absl::string_view>(
    {"job-name", "batch.kubernetes.io/job-name", "jobset.sigs.k8s.io/jobset-name"});

constexpr auto kKindsWithoutNamespace = std::to_array<absl::string_view>(
    {"ClusterQueue", "ClusterRole", "ClusterRoleBinding", "ClusterTrainingRuntime",
     "CustomResourceDefinition", "Namespace", "PersistentVolume", "PriorityClass", "ResourceFlavor",
     "RuntimeClass", "StorageClass", "WorkloadPriorityClass"});

// Replaces the value `from` by `to` wherever it stands at one of the keys, at any depth.
void ReplaceTexts(KeyNames keys, const std::string& from, const std::string& to, Node& parent) {
  for (Node& child : parent.children()) {
    if (parent.is_map() && child.is_string() && child.text() == from &&
        absl::c_linear_search(keys, child.key())) {
      ReplaceValue(child, Node::String(to));
    }
    ReplaceTexts(keys, from, to, child);
  }
}

void EditStruct(google::protobuf::Struct& object, absl::FunctionRef<void(Node&)> edit) {
  Node tree = document::FromStruct(object);
  edit(tree);
  object = AsStruct(tree);
}

// Native settings are applied last, so one that says the same would beat the override.
void EraseInAllNatives(NativeConfigs& configs, std::initializer_list<absl::string_view> parents,
                       KeyNames keys) {
  for (auto& [manager, config] : configs) {
    EditStruct(config, [&](Node& fragment) {
      Node* owner = NodeAt(fragment, parents);
      if (owner == nullptr) return;
      for (const absl::string_view key : keys) owner->Erase(key);
    });
  }
}

void MoveCompanion(const std::string& from, const std::string& to, Node& object) {
  Node* metadata = object.Find("metadata");
  if (metadata == nullptr || !metadata->is_map()) return;
  const absl::string_view kind = object.TextAt("kind");
  if (!from.empty()) {
    ReplaceTexts({"namespace"}, from, to, object);
    if (kind == "Namespace") ReplaceTexts({"name"}, from, to, *metadata);
  }
  if (metadata->TextAt("namespace").empty() && !absl::c_linear_search(kKindsWithoutNamespace, kind))
    metadata->Set("namespace", Node::String(to));
}

// A pod's host name starts with its job's name, and users' text is never rewritten.
void ReportOldHostNames(const v1::Job& job, Report& report) {
  constexpr int kMostSearched = 16;
  bool names_host = false;
  for (int i = 0; i < std::min(job.groups_size(), kMostSearched); ++i) {
    const std::string& group = job.groups(i).name();
    names_host |= !group.empty() &&
                  !FieldsThatNamePods(job, absl::StrCat(job.name(), "-", group, "-")).empty();
  }
  if (job.has_array() || ShapeOf(job.groups(0)).replicas > 1) {
    names_host |= AnyContainer(job, [&](const v1::Container& container) {
      return Mentions(container, job.name() + "-0.") || Mentions(container, job.name() + "-$");
    });
  }
  if (!names_host) return;
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "name",
             absl::StrCat("the job's text names its pods after ", Quoted(job.name()),
                          ", and under the new name there are no such hosts"),
             "take the hosts from JOBGLOT_HOSTS, or keep the name: give it with --name");
}

void FollowName(const std::string& name, v1::Job& job) {
  const auto rename = [&](Node& tree) { ReplaceTexts(kJobNameLabels, job.name(), name, tree); };
  for (v1::Companion& companion : *job.mutable_companions())
    EditStruct(*companion.mutable_object(), rename);
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    for (auto& [manager, config] : *group.mutable_native_configs()) EditStruct(config, rename);
    for (auto& [key, value] : *group.mutable_labels()) {
      if (value == job.name() && absl::c_linear_search(kJobNameLabels, key)) value = name;
    }
  }
  // An elastic PyTorchJob may meet at one of its own pods.
  EditFragment(*job.mutable_native_configs(), {"spec", "elasticPolicy"}, [&](Node& policy) {
    absl::string_view host = policy.TextAt("rdzvHost");
    if (absl::ConsumePrefix(&host, job.name()) &&
        (absl::StartsWith(host, "-worker-") || absl::StartsWith(host, "-master-")))
      policy.Set("rdzvHost", Node::String(absl::StrCat(name, host)));
  });
  EraseIf(*job.mutable_spellings(),
          [](const auto& each) { return each == kGenerateName || each == kGenerateNameJoined; });
  EraseInAllNatives(*job.mutable_native_configs(), {"metadata"}, {"name"});
}

// The objects that travel with a job move too, since it finds them only in its own namespace.
void FollowNamespace(const std::string& name_space, v1::Job& job) {
  EraseInAllNatives(*job.mutable_native_configs(), {"metadata"}, {"namespace"});
  for (v1::ConfigMap& config_map : *job.mutable_config_maps())
    EraseInAllNatives(*config_map.mutable_native_configs(), {"metadata"}, {"namespace"});
  const auto move = [&](Node& object) { MoveCompanion(job.namespace_(), name_space, object); };
  for (v1::Companion& companion : *job.mutable_companions())
    EditStruct(*companion.mutable_object(), move);
}

}  // namespace

void FollowOverrides(const v1::Overrides& overrides, const BackendTraits* source, v1::Job& job,
                     Report& report) {
  if (const std::string& name = overrides.name(); !name.empty()) {
    if (source != nullptr && source->has_pods() && !job.name().empty() && job.name() != name)
      ReportOldHostNames(job, report);
    FollowName(name, job);
  }
  if (!overrides.namespace_().empty()) FollowNamespace(overrides.namespace_(), job);
  std::vector<absl::string_view> labels;
  for (const auto& [key, value] : overrides.labels()) labels.emplace_back(key);
  if (!overrides.queue().empty()) {
    job.mutable_labels()->erase(std::string(kQueueLabel));
    labels.push_back(kQueueLabel);
  }
  if (!labels.empty())
    EraseInAllNatives(*job.mutable_native_configs(), {"metadata", "labels"}, labels);
}

}  // namespace jobglot::pod
