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
  // The words that stand where a command's name does, without their folder.
  std::vector<absl::string_view> commands;

  bool Runs(absl::string_view command) const;
  bool HasWord(absl::string_view word) const;
};

// The lines that are neither blank nor comments.
std::vector<ScriptLine> ScriptLinesOf(absl::string_view script);

// The modules that `module load` and its short forms name on this line.
std::vector<absl::string_view> ModulesLoadedBy(const ScriptLine& line);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_SCRIPT_LINES_H_
