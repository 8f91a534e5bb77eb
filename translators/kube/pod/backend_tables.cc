#include "translators/kube/pod/backend_tables.h"

#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_lists.h"
#include "translators/document/parse.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"

namespace jobglot::pod {
namespace {

// Common settings that no reader inspects, so that any value of the right type is valid.
constexpr auto kUninspectedKeys = std::to_array<absl::string_view>({"affinity",
                                                                    "automountServiceAccountToken",
                                                                    "dnsPolicy",
                                                                    "enableServiceLinks",
                                                                    "finalizers",
                                                                    "hostIPC",
                                                                    "hostNetwork",
                                                                    "imagePullSecrets",
                                                                    "lifecycle",
                                                                    "livenessProbe",
                                                                    "readinessProbe",
                                                                    "runtimeClassName",
                                                                    "schedulerName",
                                                                    "securityContext",
                                                                    "serviceAccountName",
                                                                    "startupProbe",
                                                                    "stdin",
                                                                    "topologySpreadConstraints",
                                                                    "ttlSecondsAfterFinished",
                                                                    "tty"});

bool HasOnlyUninspectedKeys(const google::protobuf::Struct& fragment) {
  return absl::c_all_of(fragment.fields(), [](const auto& entry) {
    if (entry.first != "spec" && entry.first != "metadata")
      return absl::c_linear_search(kUninspectedKeys, entry.first);
    return entry.second.has_struct_value() && HasOnlyUninspectedKeys(entry.second.struct_value());
  });
}

}  // namespace

std::string UncheckedField(const v1::Job& job, absl::string_view manager) {
  std::string field;
  ForEachNativeConfig(job, manager, [&](const auto& fragment, absl::string_view owner) {
    if (field.empty() && !HasOnlyUninspectedKeys(fragment)) field = NativeField(owner, manager);
  });
  for (int i = 0; field.empty() && i < job.companions_size(); ++i) {
    if (job.companions(i).manager() == manager) field = JoinPath("", "companions", i);
  }
  return field;
}

FieldRules WithPodRules(const std::vector<FieldRule>& own) {
  constexpr const char* kNoTasks =
      "a pod starts its command once, and the job's own launcher starts the tasks";
  std::vector<FieldRule> rules = {
      {"account", "Kubernetes has no accounts", "use a namespace or a queue, which have quotas"},
      {"priority", "a pod's priority comes only from its class", "set priority_class"},
      {"logs", "Kubernetes keeps a pod's output itself, and writes no log files",
       "read it with `kubectl logs`"},
      {"groups.tasks", kNoTasks, "", Code::kConverted},
      {"groups.tasks_per_replica", kNoTasks, "", Code::kConverted},
      {"groups.placement.features",
       "which node labels stand for these features is not known",
       "set placement.node_selector",
       {Code::kNameUnmapped, v1::IMPACT_HANDLING}},
  };
  rules.insert(rules.end(), own.begin(), own.end());
  return FieldRules(std::move(rules));
}

std::string ObjectOf(const v1::Document& written) {
  const document::Node root = document::ParseWritten(written.content());
  const document::Node& metadata = document::Below(root, {"metadata"});
  const absl::string_view name = metadata.TextAt("name");
  const absl::string_view name_space = metadata.TextAt("namespace");
  if (name.empty() || root.TextAt("kind").empty()) return "";
  return absl::StrCat("the ", root.TextAt("kind"), " \"", name_space, name_space.empty() ? "" : "/",
                      name, "\"");
}

bool StatesNatively(const v1::Job& job, absl::string_view field) {
  if (field == "namespace")
    return FindNative(job.native_configs(), {"metadata", "namespace"}) != nullptr;
  return field == "queue" &&
         (job.labels().contains(std::string(kQueueLabel)) ||
          FindNative(job.native_configs(), {"metadata", "labels", kQueueLabel}) != nullptr);
}

}  // namespace jobglot::pod
