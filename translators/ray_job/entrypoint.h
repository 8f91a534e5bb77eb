// Converts between a container's program and the text that Ray gives to /bin/sh.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::ray_job {

// The whole command line, arguments included.
std::vector<std::string> WordsOf(const v1::Container& container);
// The inverse of WordsOf: sets the container's command and arguments, or its script.
void SetWords(const std::vector<std::string>& words, v1::Container& container);

std::string EntrypointOf(const v1::Container& container);
// The inverse of EntrypointOf. Text that is more than one plain command becomes a script.
v1::Container ContainerOf(absl::string_view entrypoint);

// The prelude is a few lines of shell before an entrypoint that runs without the driver. They undo
// two things that a program from another manager does not expect: Ray sets OMP_NUM_THREADS, and
// opening /dev/stderr empties its log.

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

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_
