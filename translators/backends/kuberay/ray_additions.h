// Adds what Ray needs to the pods of a job that was not written as a RayJob: memory, ports and
// probes.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_ADDITIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_ADDITIONS_H_

#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kuberay/cluster.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// Adds ports, probes and rayStartParams to the cluster that was made for `job`.
void AddRayNeeds(const v1::Job& job, Cluster& cluster, Report& report);

// Raises the memory of each Ray container in the RayJob's finished spec. `profile` may be null.
void AddRayMemory(const v1::Job& job, bool driven, const Profile* profile, document::Node& spec,
                  Report& report);

// Raises the memory of the head's container, for a job in which a wrapper starts Ray.
void AddRayMemory(v1::Container& head);

// Candidates for what the RayJob was before those additions: without its submitterPodTemplate,
// which the writer may have added, and then with it. Empty if it has no additions, as when a person
// or an earlier release wrote it. Accept a candidate only if writing it gives the same RayJob
// again.
std::vector<document::Node> GuessesWithoutRayNeeds(const document::Node& ray_job, bool driven);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_ADDITIONS_H_
