// Divides a job into a Ray cluster's pods and the entrypoint that runs on them. A job with replicas
// or an array is "driven": its entrypoint is the driver of ray_job/, which starts the replicas on
// workers.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_CLUSTER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_CLUSTER_H_

#include <cstdint>
#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/ray_job/work.h"

namespace jobglot::kuberay {

struct Cluster {
  // The job without its programs, and without the limits and retries that the entrypoint sees to.
  // Each group keeps its index, so that diagnostics point at it.
  v1::Job pods;
  // The head's group; the others are workers.
  int head = 0;
  // The head is an addition that only runs the driver, which starts the replicas on the workers.
  bool driven = false;
  // How many of an array's elements have workers at once.
  int64_t elements = 1;
  // Text for /bin/sh.
  std::string entrypoint;
  // For the runtime environment; null if there are none.
  document::Node env_vars;
};

// With `as_released`, probes stay on the pods, where earlier releases wrote them.
Cluster ClusterFor(const v1::Job& job, Report& report, bool as_released = false);

// Whether a driven job's retries are the driver's. The operator can only start all of it again.
bool DriverRetries(const v1::Job& job);

// The Ray resource of which each worker of a driven group has one, and each replica takes one.
std::string SlotOf(int group);

// The settings for writing a RayJob's entrypoint. The pods have the images, so Ray starts none.
inline ray_job::Site PodSite() { return {.image_uri = false, .has_pods = true}; }

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_CLUSTER_H_
