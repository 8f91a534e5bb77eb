// The part of a batch script that runs: all but its directives.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_H_

#include <string>
#include <utility>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"

namespace jobglot::slurm {

struct Body {
  // Starts with the "#!" line; the directives go right after that line.
  std::string text;
  // sbatch options that the text relies on, by long name; an empty value is a bare flag.
  std::vector<std::pair<std::string, std::string>> options;
};

// Writes all that directives cannot say: commands, images, variables, volumes, retries, several
// containers, and one start on each replica. A job that is only a script for Slurm stays as it is.
Body WriteBody(const v1::Job& job, const Context& context, Report& report);

// The inverse. The directives have been read, and the first container's script is the whole body.
// If WriteBody could have written that, it becomes the fields that it stands for.
void LiftBody(ParsedJob& parsed, const Context& context);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_H_
