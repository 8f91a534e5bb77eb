// What Ray and its operator need of the pods of a job that was not written for them: memory, ports,
// probes, and a submitter that can run where the head does.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_NEEDS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_NEEDS_H_

#include <optional>

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kuberay/cluster.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// Adds ports, probes and rayStartParams to the cluster that was made for `job`.
void AddRayNeeds(const v1::Job& job, Cluster& cluster, Report& report);

// A submitterPodTemplate for the head's pod template. Null if the operator's own will do, unless
// `always` is set. `gpus` says whether the pod's selectors were meant for nodes with GPUs.
document::Node SubmitterFor(const document::Node& head, bool gpus, bool always);

// Raises the memory of each Ray container in the RayJob's finished spec. `profile` may be null.
void AddRaysMemory(const v1::Job& job, bool driven, const Profile* profile, document::Node& spec,
                   Report& report);

// The same for the head's container, where a wrapper starts Ray in it.
void AddRaysMemory(v1::Container& head);

// The RayJob without all this but the submitter. Nothing if it was written without, by a person or
// an earlier release. Only a guess: accept it if writing it gives the same RayJob.
std::optional<document::Node> WithoutRayNeeds(const document::Node& ray_job, bool driven);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_NEEDS_H_
