// Marks around generated shell text, so that any later release can find that text, tell whether a
// person has edited it, and take it off again:
//
//   # jobglot: begin NAME
//   ...
//   # jobglot: end NAME HASH
//
// The hash covers the block's own lines, without comments, blank lines and the blanks at either end
// of a line. This format and the hash are stored in users' files, and never change.
#ifndef JOBGLOT_TRANSLATORS_SHELL_BLOCKS_H_
#define JOBGLOT_TRANSLATORS_SHELL_BLOCKS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/report.h"

namespace jobglot::shell {

// `text` between its two marks. `name` has no blanks, and `text` ends in a line break.
std::string MarkBlock(absl::string_view name, absl::string_view text);

// A block that was found in a script. Its views point into that script.
struct Block {
  absl::string_view name;
  // The lines between the marks.
  absl::string_view text;
  // The same with both marks, and the line break after the second.
  absl::string_view whole;
  // Whether the text no longer has the hash that its end mark states.
  bool edited = false;
};

// The script's blocks, in order. Blocks do not nest: marks inside a block are part of its text. A
// begin mark that has no end mark is an ordinary comment.
std::vector<Block> FindBlocks(absl::string_view script);

// The lines that a shell acts on: without comment lines, blank lines and the blanks at either end.
std::string CodeOf(absl::string_view text);

// Warns that the block, which stands in the Job's `field`, is kept as the job's own text.
void ReportEdited(const Block& block, absl::string_view field, Report& report);

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_BLOCKS_H_
