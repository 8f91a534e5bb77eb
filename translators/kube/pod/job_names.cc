#include "translators/kube/pod/job_names.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"
#include "translators/document/parse.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"

namespace jobglot::pod {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;
using KeyNames = absl::Span<const absl::string_view>;

// The labels by which selectors find a job's pods.
constexpr auto kJobNameLabels = std::to_array<absl::string_view>(
    {"job-name", "batch.kubernetes.io/job-name", "jobset.sigs.k8s.io/jobset-name"});

constexpr auto kKindsWithoutNamespace = std::to_array<absl::string_view>(
    {"ClusterQueue", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition", "Namespace",
     "PersistentVolume", "PriorityClass", "ResourceFlavor", "RuntimeClass", "StorageClass",
     "WorkloadPriorityClass"});

struct Replacement {
  KeyNames keys;
  const std::string& old_text;
  const std::string& new_text;
};

// Replaces the values of the given keys, at any depth.
void ReplaceTexts(const Replacement& replacement, Struct& object) {
  for (auto& [key, value] : *object.mutable_fields()) {
    if (value.has_struct_value()) {
      ReplaceTexts(replacement, *value.mutable_struct_value());
    } else if (value.has_list_value()) {
      for (Value& item : *value.mutable_list_value()->mutable_values()) {
        if (item.has_struct_value()) ReplaceTexts(replacement, *item.mutable_struct_value());
      }
    } else if (value.has_string_value() && value.string_value() == replacement.old_text &&
               absl::c_linear_search(replacement.keys, key)) {
      value.set_string_value(replacement.new_text);
    }
  }
}

// Null if there is no mapping at the key.
Struct* MappingAt(Struct& object, const std::string& key) {
  const auto found = object.mutable_fields()->find(key);
  const bool is_mapping =
      found != object.mutable_fields()->end() && found->second.has_struct_value();
  return is_mapping ? found->second.mutable_struct_value() : nullptr;
}

std::string TextInStruct(const Struct& object, const std::string& key) {
  const auto found = object.fields().find(key);
  return found == object.fields().end() ? "" : found->second.string_value();
}

// Native settings are applied last, so one that says the same would beat the override.
void EraseInAllNatives(NativeConfigs& configs, std::initializer_list<const char*> parents,
                       const std::string& key) {
  for (auto& [manager, config] : configs) {
    Struct* owner = &config;
    for (const char* parent : parents)
      owner = owner == nullptr ? nullptr : MappingAt(*owner, parent);
    if (owner != nullptr) owner->mutable_fields()->erase(key);
  }
}

void MoveCompanion(const std::string& from, const std::string& to, Struct& object) {
  Struct* metadata = MappingAt(object, "metadata");
  if (metadata == nullptr) return;
  const std::string kind = TextInStruct(object, "kind");
  if (!from.empty()) {
    ReplaceTexts({{"namespace"}, from, to}, object);
    if (kind == "Namespace") ReplaceTexts({{"name"}, from, to}, *metadata);
  }
  if (TextInStruct(*metadata, "namespace").empty() &&
      !absl::c_linear_search(kKindsWithoutNamespace, kind))
    (*metadata->mutable_fields())["namespace"].set_string_value(to);
}

// A pod's host name starts with its job's name, and users' text is never rewritten.
void ReportOldHostNames(const v1::Job& job, Report& report) {
  std::vector<std::string> hosts;
  for (const v1::TaskGroup& group : job.groups()) {
    if (job.groups_size() > 1) hosts.push_back(absl::StrCat(job.name(), "-", group.name(), "-"));
  }
  if (job.has_array() || ShapeOf(job.groups(0)).replicas > 1)
    hosts.insert(hosts.end(), {job.name() + "-0.", job.name() + "-$"});
  constexpr size_t kMostSearched = 16;
  hosts.resize(std::min(hosts.size(), kMostSearched));
  bool named = false;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId /*id*/) {
    named |= absl::c_any_of(hosts, [&](auto& host) { return Mentions(container, host); });
  });
  if (!named) return;
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "name",
             absl::StrCat("the job's text names its pods after ", Quoted(job.name()),
                          ", and under the new name there are no such hosts"),
             "take the hosts from JOBGLOT_HOSTS, or keep the name");
}

void FollowName(const std::string& name, v1::Job& job) {
  const Replacement selectors = {kJobNameLabels, job.name(), name};
  for (v1::Companion& companion : *job.mutable_companions())
    ReplaceTexts(selectors, *companion.mutable_object());
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    for (auto& [manager, config] : *group.mutable_native_configs()) ReplaceTexts(selectors, config);
    for (auto& [key, value] : *group.mutable_labels()) {
      if (value == job.name() && absl::c_linear_search(kJobNameLabels, key)) value = name;
    }
  }
  auto& spellings = *job.mutable_spellings();
  const auto adds_suffix = [](const std::string& each) {
    return each == kGenerateName || each == kGenerateNameJoined;
  };
  spellings.erase(std::remove_if(spellings.begin(), spellings.end(), adds_suffix), spellings.end());
  EraseInAllNatives(*job.mutable_native_configs(), {"metadata"}, "name");
}

// The objects that travel with a job move too, since it finds them only in its own namespace.
void FollowNamespace(const std::string& name_space, v1::Job& job) {
  EraseInAllNatives(*job.mutable_native_configs(), {"metadata"}, "namespace");
  for (v1::ConfigMap& config_map : *job.mutable_config_maps())
    EraseInAllNatives(*config_map.mutable_native_configs(), {"metadata"}, "namespace");
  for (v1::Companion& companion : *job.mutable_companions())
    MoveCompanion(job.namespace_(), name_space, *companion.mutable_object());
}

}  // namespace

std::string ObjectOf(const v1::Document& written) {
  const document::Node root = document::ParseWritten(written.content());
  const document::Node& metadata = document::Below(root, {"metadata"});
  const absl::string_view name = metadata.TextAt("name");
  const absl::string_view name_space = metadata.TextAt("namespace");
  if (name.empty() || root.TextAt("kind").empty()) return "";
  return absl::StrCat("the ", root.TextAt("kind"), " \"", name_space, name_space.empty() ? "" : "/",
                      name, "\"");
}

bool IsHostList(absl::string_view hosts, absl::string_view job_name) {
  const absl::string_view first = hosts.substr(0, hosts.find(','));
  const absl::string_view domain = first.substr(std::min(first.find('.'), first.size()));
  if (domain.empty() || !IsDnsLabel(domain.substr(1))) return false;
  const std::string start = job_name.empty() ? "" : absl::StrCat(job_name, "-");
  int next = 0;
  return absl::c_all_of(absl::StrSplit(hosts, ','), [&](absl::string_view host) {
    // Each group of a job counts from zero again.
    if (absl::EndsWith(host, absl::StrCat("-0", domain))) next = 0;
    return absl::StartsWith(host, start) && absl::EndsWith(host, absl::StrCat("-", next++, domain));
  });
}

bool StatesNatively(const v1::Job& job, absl::string_view field) {
  if (field == "namespace")
    return FindNative(job.native_configs(), {"metadata", "namespace"}) != nullptr;
  return job.labels().contains(std::string(kQueueLabel)) ||
         FindNative(job.native_configs(), {"metadata", "labels", kQueueLabel}) != nullptr;
}

void FollowOverrides(const v1::Overrides& overrides, const BackendTraits* source, v1::Job& job,
                     Report& report) {
  if (const std::string& name = overrides.name(); !name.empty()) {
    if (source != nullptr && source->has_pods() && !job.name().empty() && job.name() != name)
      ReportOldHostNames(job, report);
    FollowName(name, job);
  }
  if (!overrides.namespace_().empty()) FollowNamespace(overrides.namespace_(), job);
  if (!overrides.queue().empty()) {
    job.mutable_labels()->erase(std::string(kQueueLabel));
    EraseInAllNatives(*job.mutable_native_configs(), {"metadata", "labels"},
                      std::string(kQueueLabel));
  }
  for (const auto& [key, value] : overrides.labels())
    EraseInAllNatives(*job.mutable_native_configs(), {"metadata", "labels"}, key);
}

}  // namespace jobglot::pod
