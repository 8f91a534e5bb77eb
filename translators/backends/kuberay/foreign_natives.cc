#include "translators/backends/kuberay/foreign_natives.h"

#include <array>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kuberay/model.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/document/edit.h"
#include "translators/document/emit.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/ray_job/work.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

constexpr auto kSharedWithJob = std::to_array<absl::string_view>(
    {"activeDeadlineSeconds", "backoffLimit", "managedBy", "suspend", "ttlSecondsAfterFinished"});

// Without one of these, a Job or a JobSet ends otherwise, starts in another order or lacks a
// volume.
constexpr auto kDecidingSettings = std::to_array<absl::string_view>(
    {"spec.startupPolicy", "spec.successPolicy", "spec.volumeClaimPolicies"});

void ReportNoPlace(absl::string_view owner, absl::string_view manager, absl::string_view key,
                   Report& report) {
  const bool decides = absl::c_linear_search(kDecidingSettings, key);
  report.Add({Code::kNativeNotApplied, decides ? v1::IMPACT_RESULT : v1::IMPACT_HANDLING},
             JoinPath(pod::NativeField(owner, manager), key),
             absl::StrCat("a RayJob has no place for the setting ", Quoted(key)),
             "set a RayJob's own under native_configs.kuberay, and a pod's on its group");
}

void KeepSharedSettings(Node& spec, Report& report) {
  std::erase_if(spec.children(), [&](const Node& entry) {
    const std::string key = JoinPath("spec", entry.key());
    const std::string field = JoinPath(pod::NativeField(""), key);
    if (!absl::c_linear_search(kSharedWithJob, entry.key())) {
      ReportNoPlace("", pod::kManager, key, report);
      return true;
    }
    if (entry.key() == "ttlSecondsAfterFinished" && entry.as_int() > 0) {
      report.Add(Code::kBehaviorDiffers, field,
                 "the Ray cluster keeps running, and holding its resources, for this time",
                 "remove the setting to free them when the job ends");
    } else {
      report.Add(Code::kConverted, field, "this becomes the RayJob's setting of the same name");
    }
    return false;
  });
}

void AddEnvVars(Node env_vars, Node& runtime_env, Report& report) {
  if (env_vars.empty()) return;
  Node& native = runtime_env.At("env_vars");
  absl::flat_hash_set<std::string> names;
  for (const Node& entry : native.children()) names.insert(entry.key());
  for (const Node& entry : env_vars.children()) {
    if (!names.contains(entry.key())) {
      native.Add(entry.key(), entry);
      continue;
    }
    report.Add(Code::kNativeOverride,
               JoinPath("native_configs.ray.runtime_env.env_vars", entry.key()),
               "this native setting replaces a variable of the job", "state it in one place");
  }
}

}  // namespace

void ApplyJobSettings(const v1::Job& job, Node& ray_job, Report& report) {
  Node fragment = pod::NativeNode(job, pod::kManager);
  std::erase_if(fragment.children(), [&](const Node& entry) {
    if (entry.key() == "metadata" || entry.key() == "spec") return false;
    ReportNoPlace("", pod::kManager, entry.key(), report);
    return true;
  });
  if (Node* spec = fragment.Find("spec")) KeepSharedSettings(*spec, report);
  pod::NativeConfigs shared;
  pod::SetNative(fragment, pod::kManager, shared);
  pod::ApplyNative(shared, "", kRayJob, ray_job, report);
}

void ApplyRequestSettings(const v1::Job& job, Node env_vars, Node& spec, Report& report) {
  Node request = pod::NativeNode(job, ray_job::kRay);
  Node runtime_env = Extract(request, "runtime_env");
  if (!runtime_env.is_null() && !runtime_env.is_map()) {
    report.Add(Code::kWrongType, "native_configs.ray.runtime_env", "runtime_env is a mapping",
               "write it like {pip: [numpy]}");
    return;
  }
  AddEnvVars(std::move(env_vars), runtime_env, report);
  if (!runtime_env.empty()) spec.Add("runtimeEnvYAML", document::ToYaml(runtime_env, report));
  for (const RequestField& field : kRequestFields) {
    Node value = Extract(request, field.request);
    if (value.is_null()) continue;
    const bool as_text = field.spec == "entrypointResources";
    spec.Add(field.spec, as_text ? Node::String(document::ToCompactJson(value)) : std::move(value));
    report.Add(Code::kConverted, JoinPath("native_configs.ray", field.request),
               absl::StrCat("this becomes the RayJob's ", field.spec));
  }
  for (const Node& entry : request.children())
    ReportNoPlace("", ray_job::kRay, entry.key(), report);
  ForEachNativeConfig(job, ray_job::kRay, [&](const auto& settings, absl::string_view owner) {
    if (owner.empty()) return;
    for (const auto* entry : SortedEntries(settings.fields()))
      ReportNoPlace(owner, ray_job::kRay, entry->first, report);
  });
}

}  // namespace jobglot::kuberay
