// sbatch's own command line: its options, the script's file and the script's arguments.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SUBMIT_LINE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SUBMIT_LINE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

struct SubmitLine {
  // The words of the options, for each part between the colons of a heterogeneous job. The last
  // part also holds for any further components that the script has. Empty if there is no line.
  std::vector<std::vector<std::string>> parts;
  std::optional<std::string> file;
  std::vector<std::string> arguments;
  // The value of --wrap.
  std::optional<std::string> wrapped;
  // Whether a lone ":" stood among the arguments. sbatch does not pass it on.
  bool drops_colon = false;
};

// `words` start with the program's name. Reports only what hides where the script is.
SubmitLine SplitSubmitLine(absl::Span<const std::string> words, Report& report);

// The script that sbatch makes of --wrap's value. It reads no directives in it.
std::string WrappedScript(const std::string& command);

// The name of a job for which no option gives one.
std::string DefaultJobName(const SubmitLine& line);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SUBMIT_LINE_H_
