// Reads and writes the parts of a container that have a file of their own: env.cc, resources.cc,
// probes.cc and volumes.cc, which also has the pod's volumes that the mounts refer to.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_CONTAINER_PARTS_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_CONTAINER_PARTS_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"

namespace jobglot::pod {

// The container's env and envFrom.
void ReadEnv(const document::Cursor& source, const Facts& facts, v1::Container& container);

void WriteEnv(const v1::Job& job, const v1::Container& container, ContainerId id,
              const Facts& facts, document::Node& out, Report& report);

// The container's requests and limits.
void ReadResources(const document::Cursor& resources, v1::Container& container);

// The `resources` mapping, which is empty if the container states none.
document::Node WriteResources(const v1::TaskGroup& group, const v1::Container& container,
                              ContainerId id, Report& report);

// Takes the startup and liveness probes, if WriteProbes would write them in the same form. Read the
// variables and ports first. A readiness probe only steers a Service, so it always stays native.
void ReadProbes(const document::Cursor& source, v1::Container& container);

void WriteProbes(const v1::Container& container, ContainerId id, document::Node& out,
                 Report& report);

// Moves each probe whose check the model can hold from the container's native `fragment` to its
// field, also if it would not be written in the same form again.
void MoveProbesToFields(document::Node& fragment, v1::Container& container);

void ReadVolumes(const document::Cursor& pod_spec, v1::TaskGroup& group);
void ReadMounts(const document::Cursor& source, v1::Container& container);

// The pod's `volumes` and a container's `volumeMounts`. Either list may be empty.
document::Node WriteVolumes(const v1::Job& job, int group, Report& report);
document::Node WriteMounts(const v1::TaskGroup& group, const v1::Container& container,
                           ContainerId id, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_CONTAINER_PARTS_H_
