// From directive lines to options, by sbatch's tokenizer and getopt_long's rules.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_ARGUMENTS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_ARGUMENTS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/syntax/submit_line.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/script.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

inline constexpr HeaderSyntax kHeader = {
    .submit_command = "sbatch", .prefix = "#SBATCH", .older_prefix = "#SLURM"};

// The number of the first #PBS or #BSUB line that sbatch would read, or 0.
int FirstForeignDirective(absl::string_view text);

// The options in force in each component, as that component states them; there is at least one.
// Those of `command` beat the script's. Whatever sbatch would refuse is reported and left out.
std::vector<Directives> ParseDirectives(absl::Span<const DirectiveLine> lines,
                                        const SubmitLine& command, Report& report);

// Appends "#SBATCH --name=value\n", quoted so that sbatch reads the same value.
void AppendDirective(const Directive& directive, std::string& script);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_ARGUMENTS_H_
