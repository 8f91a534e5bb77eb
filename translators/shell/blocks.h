// Marks around generated text, so that any later release can find that text, tell whether a person
// has edited it, and take it off again:
//
//   # jobglot: begin NAME
//   ...
//   # jobglot: end NAME HASH
//
// The hash covers the block's code, as CodeOf gives it. A block whose name ends in ".py" holds
// Python, whose indentation counts too. This format and the hash are stored in users' files, and
// never change. A reader goes by the name, so a block that is called differently needs a new one.
#ifndef JOBGLOT_TRANSLATORS_SHELL_BLOCKS_H_
#define JOBGLOT_TRANSLATORS_SHELL_BLOCKS_H_

#include <climits>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/report.h"

namespace jobglot::shell {

// `text` between its two marks. `name` has no blanks, and `text` ends in a line break.
std::string MarkBlock(absl::string_view name, absl::string_view text);

// MarkBlock for a constant. It is hashed at the first call, so it must always get the same name.
template <const absl::string_view& kText>
const std::string& MarkedOnce(absl::string_view name) {
  static const auto* const marked = new std::string(MarkBlock(name, kText));
  return *marked;
}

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

// The script's blocks, in order. Blocks do not nest: marks inside a block are part of its text, as
// are marks inside quotes and here-documents. A mark without its partner is an ordinary comment.
// The script is read no further than its first `most_ends` end marks.
std::vector<Block> FindBlocks(absl::string_view script, int most_ends = INT_MAX);

// Whether the script has a mark with this name, even one that has lost its partner.
bool HasMark(absl::string_view script, absl::string_view name);

// Whether the text is nothing but unedited blocks and comments, and has a block of this name.
// Without a name, any block will do.
bool IsOnlyBlocks(absl::string_view text, absl::string_view name = "");

// What a shell acts on: the text without comments, blank lines and the blanks at either end of a
// line. Quoted text and here-documents stay as they are.
std::string CodeOf(absl::string_view text);

// The code outside the script's blocks, or nothing if one of them has been edited.
std::optional<std::string> CodeOutsideBlocks(absl::string_view script);

// Warns that the block, which stands in the Job's `field`, is kept as the job's own text.
void ReportEdited(const Block& block, absl::string_view field, Report& report);

// Warns that generated text could not be read back, and is kept as the job's own. Names its first
// edited block, if it has one.
void ReportNotReadBack(absl::string_view text, absl::string_view field, Report& report);
// The same, for a place in the file that is being read.
void ReportNotReadBackAt(absl::string_view text, const Place& place, Report& report);

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_BLOCKS_H_
