// What the launch layer cannot know when it writes a script for Ray.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_LAUNCH_FINDINGS_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_LAUNCH_FINDINGS_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::ray_job {

// Where a script takes secrets from. Never env_vars: Ray shows those to every caller of its API.
inline constexpr absl::string_view kNodesEnvironment = "the environment of the Ray nodes";

inline constexpr absl::string_view kUseRuntime =
    "set the profile's ray.container_runtime to podman or apptainer";

// For a container whose image Ray enters itself, mounting nothing.
void ReportUnmounted(const v1::TaskGroup& group, const v1::Container& container,
                     absl::string_view field, Report& report);

// Copies the launch layer's findings to `report`, with a secret as a refusal. `in_image` says
// whether Ray enters an image, which the nodes' variables do not reach.
void AdoptLaunchFindings(const Report& findings, bool in_image, Report& report);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_LAUNCH_FINDINGS_H_
