// Steps that the readers and writers of several operators' kinds share.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_KIND_PARTS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_KIND_PARTS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::kubernetes {

// The volumes that an MPIJob's operator adds to its pods, and that their templates may mount.
inline constexpr auto kMpiOperatorVolumes =
    std::to_array<absl::string_view>({"mpi-job-config", "ssh-auth"});

// A group's spelling: the restart policy of its pods was left out.
inline constexpr absl::string_view kImpliedPolicy = "kubernetes:implied-policy";

// The one native setting of a workload that every kind has.
inline constexpr absl::string_view kLifetimeKey = "ttlSecondsAfterFinished";

// A longer name of a group is shortened, to leave room for the workload's in those of its pods.
inline constexpr size_t kLongestTaskName = 24;

// Whether the job was read from its kind, so that its names are kept and its programs expect what
// the operator gives them. Any other job was only given the kind.
inline bool UsesOperator(const v1::Job& job) { return job.written_for() == pod::kManager; }

int64_t ReplicasOf(const v1::TaskGroup& group);
// The pods of the groups before `end`, and of all groups.
int64_t PodsBefore(const v1::Job& job, int end);
inline int64_t PodCountOf(const v1::Job& job) { return PodsBefore(job, job.groups_size()); }

// The workload's name. It leaves `reserved` characters of a DNS label for what follows it in the
// names of pods.
std::string OperatorWorkloadName(const v1::Job& job, size_t reserved);

// How an operator names pods, and what it tells them through the downward API.
struct PodNaming {
  // The label with the workload's name, and the one with the pod's index.
  absl::string_view name_label;
  absl::string_view index_label;
  // The path of a text that is unique to the submission. Empty: there is none.
  absl::string_view id_path;
  // Whether a host is "POD.WORKLOAD", and not just "POD".
  bool has_subdomain = false;
};

// Pods that are called WORKLOAD-ROLE-INDEX or, if they are not numbered, WORKLOAD-ROLE.
struct NamedPods {
  std::string role;
  int64_t count = 1;
  bool numbered = true;
};

// The facts that all groups of a workload share, and from them those of one group.
pod::Facts SharedFactsOf(const v1::Job& job, const Instance& instance, const PodNaming& naming,
                         absl::Span<const NamedPods> all);
pod::Facts FactsOfPods(pod::Facts shared, const Instance& instance, const PodNaming& naming,
                       absl::Span<const NamedPods> own);

// The job's native settings below `spec`, as a mapping, and the inverse.
document::Node NativeSpecOf(const v1::Job& job);
void SetNativeSpec(document::Node spec, v1::Job& job);
// The path in the Job of one of those settings.
std::string NativeSpecField(absl::string_view path);

// Refuses a schedule and a service, for a kind that has neither.
void CheckRunsOnce(const v1::Job& job, absl::string_view choice, Report& report);

// Reports the parts of `retries` that no operator's kind has a place for.
void ReportRetryLosses(const v1::Job& job, const Instance& instance, Report& report);

// Reports a group that is called `written` in the workload, if it had another name.
void ReportGroupName(const v1::Job& job, int group, absl::string_view written, Report& report);

// For a job that was only given its kind. Refuses its own variables that the operator would
// replace.
void ReportReplacedVariables(const v1::Job& job, absl::Span<const absl::string_view> names,
                             Report& report);

// Whether the container names torchrun, whose agents wait for each other before they end.
bool RunsTorchrun(const v1::Container& container);

// The expectations of a launcher that starts MPI ranks on the other group, as Kubeflow's operators
// set it up. `implementation` is a value of an MPIJob's mpiImplementation.
Expectations KubeflowMpiExpectations(const v1::Job& job, const MpiLaunch& launch,
                                     absl::string_view implementation);

// Gives a job whose containers restart in place without a stated limit the highest one.
void RestartWithoutLimit(v1::Job& job);

// Refuses pods with the restartPolicy Never, in a job whose other pods restart in place.
void ReportRestartOfNever(const std::string& field, Report& report);

// The one group whose end is the job's, or -1 if there is not exactly one beside auxiliary groups.
int DecidingGroupOf(const v1::Job& job);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_KIND_PARTS_H_
