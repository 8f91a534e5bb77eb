// The part of a batch script that runs: all but its directives.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_H_

#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"

namespace jobglot::slurm {

// Writes all that directives cannot say: commands, images, variables, volumes, retries, several
// containers, and one start on each replica. A job that is only a script for Slurm stays as it is.
// The text starts with the "#!" line, and the directives go right after that.
std::string WriteBody(const v1::Job& job, const Context& context, Report& report);

// The inverse. The directives have been read, and the first container's script is the whole body.
// If WriteBody could have written that, it becomes the fields that it stands for.
void LiftBody(ParsedJob& parsed, const Context& context, Report& report);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_BODY_H_
