// The `kubernetes` format: a workload of any kind in pod::Kinds() but a RayJob, and the objects
// beside it.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_

#include "translators/core/backend.h"
#include "translators/kube/pod/manifest.h"

namespace jobglot::kubernetes {

Backend NewBackend();

// Its Format, in reader.cc, writer.cc and choose_kind.cc.
std::vector<ParsedJob> ReadWorkloads(std::vector<pod::Object>& objects, const Context& context,
                                     Report& report);
absl::StatusOr<std::vector<v1::Document>> WriteManifests(v1::Job& job, const Context& context,
                                                         Report& report);
void ChooseKind(v1::Job& job, const BackendTraits& target, const Context& context, Report& report);

// Its Emulation, in emulation.cc: what a pod's programs expect of Kubernetes.
void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
bool UnpackEnvironment(v1::Job& job, Report& report);
void CarryNatives(v1::Job& job, const BackendTraits& target, Report& report);

// The part of PackEnvironment that a job also needs in another kind of workload, where its pods
// have other names. With `has_index`, that kind gives each replica its JOB_COMPLETION_INDEX.
void CarryPodNames(v1::Job& job, bool has_index, Report& report);

// Format::is_host_list. A pod's host is "JOB-RANK.SERVICE", or "JOB-GROUP-RANK.SERVICE" in a job of
// several groups. Kubeflow's are "JOB-launcher.JOB", "JOB-master-0" and "JOB-worker-RANK".
bool IsHostList(absl::string_view hosts, absl::string_view job_name);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_
