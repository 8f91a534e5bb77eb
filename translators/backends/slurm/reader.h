// From a batch script to a Job.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_READER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_READER_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// Lifts the directives. The first container's script is the whole body.
absl::StatusOr<ParsedJob> ReadBatchScript(absl::string_view text, const Context& context,
                                          Report& report);

// See LiftBody.
void LiftSlurmBody(ParsedJob& parsed, const Context& context, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_READER_H_
