// Between a container's program and the text that Ray gives to /bin/sh.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::ray_job {

// The whole command line, arguments included.
std::vector<std::string> WordsOf(const v1::Container& container);
// The inverse.
void LiftWords(const std::vector<std::string>& words, v1::Container& container);

std::string EntrypointOf(const v1::Container& container);
// A container whose entrypoint is exactly this text, but for another release's helper in it.
v1::Container ContainerOf(absl::string_view entrypoint);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_ENTRYPOINT_H_
