// Between spec.run, one text for /bin/sh -c, and a container's command line.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_RUN_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_RUN_H_

#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/backends/skyshift/variables.h"
#include "translators/core/report.h"

namespace jobglot::skyshift {

// Empty if the image's entrypoint runs. What must come before the command (the working directory,
// variables that only a replica knows) is joined to it with &&, on one line.
std::string WriteRun(const v1::Container& container, Variables& variables, Report& report);

// `run` in base64, with the shell that decodes it, if SkyShift would not pass it on as it is. A job
// that was written for SkyShift keeps its own text.
std::string ProtectRun(const v1::Job& job, std::string run, absl::string_view field,
                       Report& report);

// The inverse of both. Text that WriteRun would not make becomes the argument of /bin/sh -c.
void ReadRun(const std::string& stated, v1::Container& container);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_RUN_H_
