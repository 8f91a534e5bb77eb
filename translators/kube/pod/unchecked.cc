#include "translators/kube/pod/unchecked.h"

#include <array>

#include "absl/algorithm/container.h"
#include "translators/core/job_fields.h"
#include "translators/kube/pod/native.h"

namespace jobglot::pod {
namespace {

// The usual settings that no reader looks into, so that no value of the right type is refused.
constexpr auto kInertKeys = std::to_array<absl::string_view>({"affinity",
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

bool IsInert(const google::protobuf::Struct& fragment) {
  return absl::c_all_of(fragment.fields(), [](const auto& entry) {
    if (entry.first != "spec" && entry.first != "metadata")
      return absl::c_linear_search(kInertKeys, entry.first);
    return entry.second.has_struct_value() && IsInert(entry.second.struct_value());
  });
}

}  // namespace

std::string UncheckedField(const v1::Job& job, absl::string_view manager) {
  const auto is_unchecked = [&](const auto& part) {
    const google::protobuf::Struct* fragment = NativeConfigOf(part, manager);
    return fragment != nullptr && !IsInert(*fragment);
  };
  if (is_unchecked(job)) return NativeField("", manager);
  for (int i = 0; i < job.groups_size(); ++i) {
    if (is_unchecked(job.groups(i))) return NativeField(GroupField(i), manager);
  }
  std::string field;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (field.empty() && is_unchecked(container)) field = NativeField(id.Field(), manager);
  });
  for (int i = 0; field.empty() && i < job.config_maps_size(); ++i) {
    if (is_unchecked(job.config_maps(i)))
      field = NativeField(JoinPath("", "config_maps", i), manager);
  }
  for (int i = 0; field.empty() && i < job.companions_size(); ++i) {
    if (job.companions(i).manager() == manager) field = JoinPath("", "companions", i);
  }
  return field;
}

}  // namespace jobglot::pod
