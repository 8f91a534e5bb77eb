// Which lines of a batch script its manager takes for directives.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_SCRIPT_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_SCRIPT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch {

struct HeaderSyntax {
  // "sbatch" and "#SBATCH".
  absl::string_view submit_command;
  absl::string_view prefix;
  // Another prefix that the manager takes.
  absl::string_view older_prefix;
  bool allows_indentation = false;
  // A backslash at the end of a directive continues it on the next line.
  bool continues_lines = false;
  // A line that starts with ":" does not end the header.
  bool skips_colon_lines = false;
  // Directives count wherever they stand, even inside a here-document.
  bool reads_whole_file = false;
};

struct DirectiveLine {
  // What follows the prefix.
  std::string text;
  int line = 0;
};

struct Script {
  // From `body_line` on, the body's lines follow those of the file from `file_line` on.
  struct Run {
    int body_line;
    int file_line;
  };

  std::vector<DirectiveLine> directives;
  // The "#!" line, and every other line but the directives that are mere comments to the script.
  std::string body;
  std::vector<Run> runs;
  // If the file has no "#!" line, and the body got one for bash: the number of its first line.
  int lacks_interpreter_at = 0;
};

// Removes the first line from `text`, and returns it without its end.
absl::string_view ConsumeScriptLine(absl::string_view& text);

// Warns of lines that look like directives but are none to the manager.
Script SplitScript(const HeaderSyntax& syntax, absl::string_view text, Report& report);

// Makes the body the script of the job's first container, and records where its lines came from.
void TakeBody(Script& script, ParsedJob& parsed);

// How much the text looks like a script with such directives.
Likeness LikenessOfScript(const HeaderSyntax& syntax, const Sample& sample);

// Appends the lines, with one more "#" before each comment that the manager would take for a
// directive if they followed the real ones. Reports that as a change to the job's script.
void AppendInertLines(const HeaderSyntax& syntax, absl::string_view manager,
                      absl::string_view lines, std::string& script, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_SCRIPT_H_
