// What PyTorchJob and MPIJob share. Each has a runPolicy, and pods by role: at most one that leads
// and decides the outcome, and the workers. A role is a group with its name in lower case.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_ROLES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_ROLES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

inline constexpr absl::string_view kWorkerRole = "Worker";
inline constexpr absl::string_view kRoleNameLabel = "training.kubeflow.org/job-name";
inline constexpr absl::string_view kRoleIndexLabel = "training.kubeflow.org/replica-index";

struct RoleForm {
  // The key of the roles in the spec, and the leading role.
  absl::string_view key;
  absl::string_view leader;
};

// Corrects the case of the roles' names, as the operators do.
void NormalizeRoles(const RoleForm& form, document::Node& object);

// The object's roles, with the leader first. Empty after an error.
std::vector<document::Cursor> FindRoles(const RoleForm& form, const document::Cursor& object);

// Adds a group for each role, and reads all but the restart policies and the pod templates.
void ReadRoles(const document::Cursor& object, absl::Span<const document::Cursor> roles,
               v1::Job& job);
// Takes a schedulingPolicy's minAvailable, if it counts all of the job's pods.
void ReadGang(const document::Cursor& object, v1::Job& job);

// Whether the job's groups fit a leader and its workers. If not, that is reported.
bool CheckRoles(const RoleForm& form, const v1::Job& job, Report& report);

// Adds the labels and the spec with its runPolicy. Returns what the spec of every pod starts with.
document::Node StartRoles(const v1::Job& job, std::optional<int32_t> backoff_limit,
                          document::Node& object, Report& report);

// The restartPolicy for the job's retries, or empty. With `keeps_pods`, a retry restarts the
// container even if the job does not ask for that.
absl::string_view RestartPolicyFor(const v1::Job& job, const Instance& instance, bool keeps_pods,
                                   Report& report);

struct Role {
  absl::string_view name;
  int group = 0;
  int64_t replicas = 1;
  // Empty: it is left out. So it is if the native settings or the group's spellings say so.
  absl::string_view restart_policy;
};

// Adds the role to the object, and returns its pod template.
document::Node& AddRole(const RoleForm& form, const Role& role, const v1::Job& job,
                        document::Node pods, document::Node& object);

// For OperatorKind::adopt. Has auxiliary workers stopped when the job ends, which these operators
// do not do unasked, and moves ttlSecondsAfterFinished to where they have it.
void AdoptRunPolicy(const v1::Job& job, document::Node& native_spec);

// What a script under the runtime needs in a kind whose pods do not know their workload's UID.
struct RuntimeFit {
  // The replicas prove this value to each other.
  std::string secret;
  std::string key;
  // Further settings, which keep the operator's variables from the script.
  absl::string_view settings;
};

// These change nothing unless the job runs under the runtime.
void AddRuntimeFit(const RuntimeFit& fit, v1::Job& job);
void RemoveRuntimeFit(const RuntimeFit& fit, v1::Job& job);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_ROLES_H_
