// From directive lines to options, by sbatch's tokenizer and getopt_long's rules.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_ARGUMENTS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_ARGUMENTS_H_

#include <vector>

#include "absl/types/span.h"
#include "translators/backends/slurm/syntax/directives.h"
#include "translators/backends/slurm/syntax/script.h"
#include "translators/backends/slurm/syntax/submit_line.h"
#include "translators/core/report.h"

namespace jobglot::slurm {

// The options in force in each component, as that component states them; there is at least one.
// Those of `command` beat the script's. Whatever sbatch would refuse is reported and left out.
std::vector<Directives> ParseDirectives(absl::Span<const DirectiveLine> lines,
                                        const SubmitLine& command, Report& report);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_ARGUMENTS_H_
