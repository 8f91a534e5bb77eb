#include "translators/engine/overrides.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <map>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/engine/site_names.h"
#include "translators/kube/pod/metadata.h"

namespace jobglot {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;
using KeyNames = absl::Span<const absl::string_view>;
using NativeConfigs = google::protobuf::Map<std::string, Struct>;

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

// At any depth.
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

std::string TextIn(const Struct& object, const std::string& key) {
  const auto found = object.fields().find(key);
  return found == object.fields().end() ? "" : found->second.string_value();
}

// Native settings are applied last, so one that says the same would beat the override.
void EraseNative(NativeConfigs& configs, std::initializer_list<const char*> parents,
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
  const std::string kind = TextIn(object, "kind");
  if (!from.empty()) {
    ReplaceTexts({{"namespace"}, from, to}, object);
    if (kind == "Namespace") ReplaceTexts({{"name"}, from, to}, *metadata);
  }
  if (TextIn(*metadata, "namespace").empty() &&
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

void OverrideName(const std::string& name, bool has_pods, v1::Job& job, Report& report) {
  if (has_pods && !job.name().empty() && job.name() != name) ReportOldHostNames(job, report);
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
    return each == pod::kGenerateName || each == pod::kGenerateNameJoined;
  };
  spellings.erase(std::remove_if(spellings.begin(), spellings.end(), adds_suffix), spellings.end());
  EraseNative(*job.mutable_native_configs(), {"metadata"}, "name");
  EraseNative(*job.mutable_native_configs(), {}, "job-name");
  job.set_name(name);
}

void OverrideQueue(const std::string& queue, const Profile* source, v1::Job& job, Report& report) {
  const std::string label(pod::kQueueLabel);
  job.mutable_labels()->erase(label);
  EraseNative(*job.mutable_native_configs(), {"metadata", "labels"}, label);
  EraseNative(*job.mutable_native_configs(), {}, "partition");
  for (v1::TaskGroup& group : *job.mutable_groups())
    EraseNative(*group.mutable_native_configs(), {}, "partition");
  job.set_queue(queue);
  if (source != nullptr) RenameQueues(job, *source, /*to_site=*/false, report);
}

void OverrideJob(const v1::Overrides& overrides, const Input& input, ParsedJob& parsed,
                 Report& report) {
  v1::Job& job = parsed.job;
  const auto takes = [&](const std::string& field, bool given) {
    if (given) parsed.origins.Record(field, {JoinPath("overrides", field)});
    return given;
  };
  if (takes("name", !overrides.name().empty())) {
    OverrideName(overrides.name(), input.source != nullptr && input.source->traits().has_pods, job,
                 report);
  }
  if (takes("namespace", !overrides.namespace_().empty())) {
    EraseNative(*job.mutable_native_configs(), {"metadata"}, "namespace");
    for (v1::ConfigMap& config_map : *job.mutable_config_maps())
      EraseNative(*config_map.mutable_native_configs(), {"metadata"}, "namespace");
    MoveToNamespace(overrides.namespace_(), job);
  }
  if (takes("queue", !overrides.queue().empty()))
    OverrideQueue(overrides.queue(), input.profile, job, report);
  for (const auto& [key, value] : overrides.labels()) {
    takes(JoinPath("labels", key), true);
    EraseNative(*job.mutable_native_configs(), {"metadata", "labels"}, key);
    (*job.mutable_labels())[key] = value;
  }
}

void CheckNamesStayApart(const Input& input, Report& report) {
  std::map<absl::string_view, absl::string_view> namespaces;
  for (const ParsedJob& parsed : input.jobs) {
    const v1::Job& job = parsed.job;
    if (namespaces.emplace(job.name(), job.namespace_()).first->second == job.namespace_())
      continue;
    return report.AddAt(Code::kConflict, {"overrides.namespace"},
                        absl::StrCat("two jobs are named ", Quoted(job.name()),
                                     ", and in one namespace the second would replace the first"),
                        "rename one, or translate them apart");
  }
}

}  // namespace

void CheckOverrides(const v1::Overrides& overrides, Report& report) {
  const auto check = [&](absl::string_view field, const std::string& text) {
    constexpr size_t kLongest = 1024;
    if (text.size() > kLongest) {
      report.AddAt(
          Code::kLimitExceeded, {JoinPath("overrides", field)},
          absl::StrCat("this has ", text.size(), " bytes, more than the limit of ", kLongest),
          "shorten it");
    } else if (absl::StrContains(text, '\0')) {
      report.AddAt(Code::kInvalidValue, {JoinPath("overrides", field)},
                   "the text holds a NUL character", "remove it");
    }
  };
  check("name", overrides.name());
  check("namespace", overrides.namespace_());
  check("queue", overrides.queue());
  for (const auto* label : SortedEntries(overrides.labels())) {
    if (label->first.empty()) {
      report.AddAt(Code::kMissingField, {"overrides.labels"}, "a label has no key",
                   "write KEY=VALUE");
    }
    check("labels", label->first);
    check(JoinPath("labels", label->first), label->second);
  }
}

void ApplyOverrides(const v1::Overrides& overrides, const Limits& limits, Input& input,
                    Report& report) {
  if (!overrides.name().empty() && input.jobs.size() > 1) {
    report.AddAt(
        Code::kConflict, {"overrides.name"},
        absl::StrCat("the file holds ", input.jobs.size(), " jobs, which cannot share a name"),
        "translate one job at a time, or leave their names as they are");
  }
  if (std::cmp_greater(overrides.ByteSizeLong() * input.jobs.size(), limits.reply_bytes)) {
    report.AddAt(Code::kLimitExceeded, {"overrides"},
                 absl::StrCat("the copies for the file's jobs would have more than the limit of ",
                              limits.reply_bytes, " bytes"),
                 "translate fewer jobs at a time, or give fewer labels");
  }
  if (!overrides.namespace_().empty()) CheckNamesStayApart(input, report);
  if (report.has_errors()) return;
  for (ParsedJob& parsed : input.jobs) {
    report.set_origins(input.OriginsOf(parsed));
    OverrideJob(overrides, input, parsed, report);
  }
  report.set_origins(nullptr);
}

void MoveToNamespace(const std::string& name_space, v1::Job& job) {
  for (v1::Companion& companion : *job.mutable_companions())
    MoveCompanion(job.namespace_(), name_space, *companion.mutable_object());
  job.set_namespace_(name_space);
}

}  // namespace jobglot
