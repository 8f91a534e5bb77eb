// The prelude: a few lines of shell before an entrypoint that runs without the driver. They undo
// two things that a program from another manager does not expect: Ray sets OMP_NUM_THREADS, and
// opening /dev/stderr empties its log.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_PRELUDE_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_PRELUDE_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::ray_job {

// The spelling of a container whose entrypoint had the prelude when it was read.
inline constexpr absl::string_view kPreludeSpelling = "ray:prelude";

inline constexpr absl::string_view kThreadsVariable = "OMP_NUM_THREADS";

// The lines that go before the job's entrypoint, or nothing.
absl::string_view PreludeFor(const v1::Job& job);

// The entrypoint without the unedited prelude of this or another release, if it starts with one.
absl::string_view WithoutPrelude(absl::string_view entrypoint);

// Warns if the entrypoint has a prelude that cannot be taken off.
void ReportEditedPrelude(absl::string_view entrypoint, const Place& place, Report& report);

// Whether the container's program, which is written for Ray, leaves its thread count to Ray.
bool TakesRaysThreadCount(const v1::Container& container);

// The count that Ray gives it: the whole CPUs that it reserves, and at least one.
int64_t RaysThreadCount(const v1::TaskGroup& group);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_PRELUDE_H_
