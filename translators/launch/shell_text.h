// The words and statements of a launch script: how they are written, and split again.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_SHELL_TEXT_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_SHELL_TEXT_H_

#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/launch/annotations.h"

namespace jobglot::launch {

// One word of a command: literal text, with expansions such as "${name}" in between.
class Word {
 public:
  struct Piece {
    std::string text;
    bool expands = false;
  };

  Word() = default;
  explicit Word(absl::string_view literal) { Literal(literal); }
  static Word Variable(absl::string_view name);

  Word& Literal(absl::string_view text);
  // `shell` must be valid between double quotes.
  Word& Expansion(absl::string_view shell);
  Word& Append(const Word& other);

  absl::Span<const Piece> pieces() const { return pieces_; }
  bool is_literal() const;
  // The pieces, one after the other, without quotes.
  std::string Text() const;
  // Of that text.
  size_t size() const;
  bool Has(char c) const;
  // The part of the word that gives this part of Text().
  Word Substr(size_t start, size_t size = std::string::npos) const;

  // The word quoted for bash. Control characters other than tab and newline are written as $'\xNN'.
  std::string ToShell(bool always_quote = false) const;

 private:
  absl::InlinedVector<Piece, 1> pieces_;
};

// Collects statements at one depth of indentation.
class Lines {
 public:
  explicit Lines(absl::string_view indent = "") : indent_(indent) {}

  void Add(absl::string_view statement, const Annotation& annotation = {});
  // Adds `statements`, which have the same depth, as a marked block, unless there are none.
  void AddBlock(absl::string_view name, const Lines& statements);

  const std::string& indent() const { return indent_; }
  // The backslash, line break and indentation that continue a statement on the next line.
  std::string Continuation() const { return " \\\n  " + indent_; }
  const std::string& text() const { return text_; }

 private:
  std::string indent_;
  std::string text_;
};

struct Statement {
  // The words of its first line, and of each continuation line. No line is empty.
  std::vector<std::vector<Word>> lines;
  Annotation annotation;
};

// Splits what Lines has written. Only blanks separate words, so an operator is a word or part of
// one. Other shell text is accepted, but its words may come out wrong.
std::vector<Statement> SplitStatements(absl::string_view text);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_SHELL_TEXT_H_
