// Reads and writes a request to Ray's Jobs API, the body of POST /api/jobs/.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_RAY_REQUEST_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_RAY_REQUEST_H_

#include <array>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/document/node.h"
#include "translators/ray_job/work.h"

namespace jobglot::ray {

inline constexpr auto kRequestKeys = std::to_array<absl::string_view>(
    {"entrypoint", "submission_id", "job_id", "runtime_env", "metadata", "entrypoint_num_cpus",
     "entrypoint_num_gpus", "entrypoint_memory", "entrypoint_resources",
     "entrypoint_label_selector"});

ParsedJob ReadRequest(document::Node& request, const ray_job::Site& site, const Limits& limits,
                      Report& report);

document::Node WriteRequest(const v1::Job& job, const ray_job::Site& site, const Profile* profile,
                            Report& report);

}  // namespace jobglot::ray

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_RAY_REQUEST_H_
