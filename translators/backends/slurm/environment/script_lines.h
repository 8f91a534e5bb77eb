// A rough reading of a script, for pointing at lines. Nothing that runs depends on it.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SCRIPT_LINES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SCRIPT_LINES_H_

#include <vector>

#include "absl/strings/string_view.h"

namespace jobglot::slurm {

struct ScriptLine {
  int number = 0;
  // Without its comment.
  absl::string_view text;
  // Split at blanks, quotes and operators.
  std::vector<absl::string_view> words;
  // The commands that the script's own shell runs, without their folder. Calls of the script's
  // functions are left out.
  std::vector<absl::string_view> commands;
  // What would be commands if quoted text, or a here-document, were given to another shell.
  std::vector<absl::string_view> quoted_commands;
  // The command that the line starts with or continues.
  absl::string_view owner;

  // Whether the line is a message to the job's log.
  bool OnlyPrints() const;

  bool Runs(absl::string_view command) const;
  bool HasWord(absl::string_view word) const;
};

// The lines that are neither blank nor comments.
std::vector<ScriptLine> ScriptLinesOf(absl::string_view script);

// The modules that `module load` and its short forms name on this line.
std::vector<absl::string_view> ModulesLoadedBy(const ScriptLine& line);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SCRIPT_LINES_H_
