// Brings jobglot-run, the runtime, to Ray's nodes, which have no volumes. It travels compressed in
// a variable, and the driver unpacks it on each replica.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_RUNTIME_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_RUNTIME_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/ray_job/work.h"

namespace jobglot::ray_job {

// The job with its containers pointed at the unpacked runtime: on PATH or, in an image, at a mount.
v1::Job WithUnpackedRuntime(v1::Job job, const Site& site);

// Adds the variable to env_vars.
void AddRuntimeVariable(const v1::Job& job, const Profile* profile, document::Node& env_vars,
                        Report& report);

// Keeps in a job that is read back which processor the runtime in env_vars is for.
void KeepRuntimesArchitecture(const document::Node& env_vars, v1::Job& job);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_RUNTIME_H_
