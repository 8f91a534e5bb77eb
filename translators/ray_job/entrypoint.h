// Converts between a container's program and the text that Ray gives to /bin/sh.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::ray_job {

// The whole command line, arguments included.
std::vector<std::string> WordsOf(const v1::Container& container);
// The inverse of WordsOf: sets the container's command and arguments, or its script.
void SetWords(const std::vector<std::string>& words, v1::Container& container);

std::string EntrypointOf(const v1::Container& container);
// The inverse of EntrypointOf. Text that is more than one plain command becomes a script.
v1::Container ContainerOf(absl::string_view entrypoint);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_
