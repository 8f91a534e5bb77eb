// The env_vars of a runtime_env. Ray replaces $NAME and ${NAME} in their values, and has no escape.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_ENV_VARS_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_ENV_VARS_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "google/protobuf/struct.pb.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::ray_job {

// The seconds between `ray job stop` and the entrypoint's being killed.
inline constexpr absl::string_view kStopWaitVariable = "RAY_JOB_STOP_WAIT_TIME_S";
// What a launch script, and the driver above it, each need beyond a container's grace.
inline constexpr int64_t kCleanupSeconds = 5;

// Whether an entry of env_vars reaches the program as it is written.
bool ArrivesUnchanged(absl::string_view name, absl::string_view value, bool in_image);

// For a manager without Ray: moves the entries of env_vars that ReadWork left in `runtime_env` to a
// wrapper that expands them as Ray does.
void PackVariables(google::protobuf::Struct& runtime_env, v1::Container& container);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_ENV_VARS_H_
