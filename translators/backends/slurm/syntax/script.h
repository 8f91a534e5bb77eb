// Which lines of a batch script sbatch takes for directives.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SCRIPT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SCRIPT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/report.h"

namespace jobglot::slurm {

struct DirectiveLine {
  // What follows "#SBATCH".
  absl::string_view text;
  int line = 0;
};

struct Script {
  // From `body_line` on, the body's lines follow those of the file from `file_line` on.
  struct Run {
    int body_line;
    int file_line;
  };

  std::vector<DirectiveLine> directives;
  // The "#!" line, and every other line that is not a live directive.
  std::string body;
  std::vector<Run> runs;
};

// Warns of lines that look like directives but are none to sbatch. The result points into `text`.
Script SplitScript(absl::string_view text, Report& report);

// Whether a directive stands before the first command.
bool HasLiveDirective(absl::string_view text);

// The number of the first #PBS or #BSUB line that sbatch would read, or 0.
int FirstForeignDirective(absl::string_view text);

// Appends the lines, with one more "#" before each that sbatch would take for a directive if they
// followed the real ones. Returns whether there was such a line.
bool AppendInertLines(absl::string_view lines, std::string& script);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SCRIPT_H_
