// What Ray and its operator need of the pods of a job that was not written for them: memory, ports,
// probes, and a submitter that can run where the head does.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_NEEDS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_NEEDS_H_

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
void AddRaysMemory(const v1::Job& job, bool driven, const Profile* profile, document::Node& spec,
                   Report& report);

// The same for the head's container, where a wrapper starts Ray in it.
void AddRaysMemory(v1::Container& head);

// Candidates for what the RayJob was before those additions: without its submitterPodTemplate,
// which the writer may have added, and then with it. Empty if it has no additions, as when a person
// or an earlier release wrote it. Accept a candidate only if writing it gives the same RayJob
// again.
std::vector<document::Node> GuessesWithoutRayNeeds(const document::Node& ray_job, bool driven);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_RAY_NEEDS_H_
