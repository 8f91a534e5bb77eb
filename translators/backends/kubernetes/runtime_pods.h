// Reads and writes a Job whose pods run under jobglot-run, the runtime. It is always one Indexed
// Job, with a pod for each node of each array element, and the runtime derives both from the pod's
// index. The runtime ends all pods itself, so each index fails alone and keeps its log. When the
// script is requeued, all pods exit with a status for which the Job replaces them.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_RUNTIME_PODS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_RUNTIME_PODS_H_

#include <optional>

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

struct Layout;

// Whether the job becomes such a Job.
bool TakesPodsVariable(const v1::Job& job);

// Gives it the variable from which the runtime learns its pods' names, in place of the variables
// for rank, size, hosts and array index.
void AddPodsVariable(v1::Job& job);
bool HasPodsVariable(const v1::Job& job);

// Adds completions and parallelism.
void WriteRuntimeCounts(const v1::Job& job, const Layout& layout, document::Node& spec);

// Adds the rules for failures. False if the job's retries need the ordinary rules instead.
bool WriteRuntimeRetries(const v1::Job& job, const Layout& layout, document::Node& spec,
                         Report& report);

// Gives the pods the number of restarts, and shortens the manifest.
void FinishRuntimePods(const v1::Job& job, const Layout& layout, document::Node& pod_spec);

// Rewrites such a Job as the Job of one element, so that it can be read as any other. An edited one
// is left as it is. Returns the array that the Job runs, if any.
std::optional<v1::Array> ReduceRuntimeJob(document::Node& object);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_RUNTIME_PODS_H_
