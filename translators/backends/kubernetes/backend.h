// The `kubernetes` format: a Job, CronJob, JobSet, Deployment or Pod, and the objects beside it.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_

#include "translators/core/backend.h"
#include "translators/kube/pod/manifest.h"

namespace jobglot::kubernetes {

Backend NewBackend();

// Its Format, in reader.cc and writer.cc.
std::vector<ParsedJob> ReadWorkloads(std::vector<pod::Object>& objects, const Context& context,
                                     Report& report);
absl::StatusOr<std::vector<v1::Document>> WriteManifests(const v1::Job& given,
                                                         const Context& context, Report& report);

// Its Emulation, in emulation.cc: what a pod's programs expect of Kubernetes.
void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
bool UnpackEnvironment(v1::Job& job, Report& report);

// Format::is_host_list. A pod's host is "JOB-RANK.SERVICE", or "JOB-GROUP-RANK.SERVICE" in a job of
// several groups.
bool IsHostList(absl::string_view hosts, absl::string_view job_name);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_BACKEND_H_
