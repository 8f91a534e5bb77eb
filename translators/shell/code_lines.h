// Tells the code of a script from its comments. The hashes of marked blocks depend on this, so what
// counts as code must stay as it is.
#ifndef JOBGLOT_TRANSLATORS_SHELL_CODE_LINES_H_
#define JOBGLOT_TRANSLATORS_SHELL_CODE_LINES_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace jobglot::shell {

enum class Language : uint8_t { kShell, kPython };

// A line of a script. Line breaks inside quotes do not end it.
struct CodeLine {
  // The whole line, with its line break and the here-documents that follow it.
  absl::string_view whole;
  // What comes before the comment, without the blanks at either end. Python keeps its indentation.
  absl::string_view code;
  // From its "#" to the end of the line, or empty.
  absl::string_view comment;
  absl::string_view here_documents;
  // The previous line ends in a backslash, so even an empty line has an effect: it ends a command.
  bool continues = false;
};

class CodeLineReader {
 public:
  explicit CodeLineReader(absl::string_view text) : text_(text) {}

  bool done() const { return at_ >= text_.size(); }
  CodeLine Next(Language language = Language::kShell);

 private:
  struct HereDocument {
    std::string delimiter;
    bool strips_tabs = false;
  };

  bool Skip(absl::string_view start);
  void SkipToLineEnd();
  void ReadDelimiter();
  void SkipHereDocuments();
  // Whether commands stand here, as opposed to quoted text or an expression.
  bool InCommands() const { return open_.empty() || open_.back() == '('; }
  // Each moves past one token, or past the construct that starts with it.
  void StepInShell();
  void StepInPython();
  // Enters or skips the construct, if any, that starts with the character just passed.
  void OpenWith(char c);

  absl::string_view text_;
  size_t at_ = 0;
  // The constructs that are open, innermost last: '"', '`', '{' for "${", '(' for commands within
  // one of the others, and '+' for each parenthesis of arithmetic.
  std::string open_;
  std::vector<HereDocument> pending_documents_;
  bool continues_ = false;
};

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_CODE_LINES_H_
