// The small part of bash that launch scripts are made of, written and read.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_SHELL_TEXT_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_SHELL_TEXT_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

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

  const std::vector<Piece>& pieces() const { return pieces_; }
  bool is_literal() const;
  // The pieces, one after the other, without quotes.
  std::string Text() const;
  // The word without its first bytes.
  Word After(size_t bytes) const;

  // As the shell reads it back. Control characters other than tab and newline are escaped.
  std::string Spelled(bool always_quote = false) const;

 private:
  std::vector<Piece> pieces_;
};

// A comment such as "#: secret=db key=password optional". It names what a line stands for in the
// job, where the shell alone would not tell. The colon sets it apart from a person's comments.
class Note {
 public:
  Note() = default;
  explicit Note(absl::string_view key, absl::string_view value = "") { Add(key, value); }
  // `comment` starts with its "#". Any other kind of comment gives a note without keys.
  static Note Parse(absl::string_view comment);

  Note& Add(absl::string_view key, absl::string_view value = "");
  Note& AddIf(bool condition, absl::string_view key) { return condition ? Add(key) : *this; }

  // The first key.
  absl::string_view kind() const;
  bool Has(absl::string_view key) const;
  // Empty if the key is absent or has no value.
  std::string Get(absl::string_view key) const;

  // With its "#:"; empty if there is no key.
  std::string Spelled() const;

 private:
  std::vector<std::pair<std::string, std::string>> entries_;
};

// Statements at one depth of indentation.
class Lines {
 public:
  explicit Lines(absl::string_view indent = "") : indent_(indent) {}

  void Add(absl::string_view statement, const Note& note = {});
  // Adds the statements, which have this depth too, as a marked block, if there are any.
  void AddBlock(absl::string_view name, const Lines& statements);

  const std::string& indent() const { return indent_; }
  // What continues a statement on the next line.
  std::string Break() const { return " \\\n  " + indent_; }
  const std::string& text() const { return text_; }

 private:
  std::string indent_;
  std::string text_;
};

struct Statement {
  std::vector<Word> words;
  // For each word, whether a continued line starts with it.
  std::vector<bool> starts_line;
  Note note;
};

// Reads what Lines and Word write, and makes some guess at any other text. Operators are words.
std::vector<Statement> SplitStatements(absl::string_view text);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_SHELL_TEXT_H_
