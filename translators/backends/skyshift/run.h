// Converts between a container's command line and spec.run, one text for /bin/sh -c.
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
// that was read from a SkyShift file keeps its own text.
std::string ProtectRun(const v1::Job& job, std::string run, absl::string_view field,
                       Report& report);

// Undoes ProtectRun and WriteRun. Any other text becomes the argument of /bin/sh -c.
void ReadRun(const std::string& stated, v1::Container& container);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_RUN_H_
