// Splits shell text into simple commands, and expands their words. Any text is taken, and none is
// an error. Branches and loops are read straight through, once.
#ifndef JOBGLOT_TRANSLATORS_SHELL_PARSER_H_
#define JOBGLOT_TRANSLATORS_SHELL_PARSER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "translators/shell/scope.h"
#include "translators/shell/words.h"

namespace jobglot::shell {

enum class Syntax : uint8_t { kPosix, kCsh };

struct Statement {
  // Each is NAME=VALUE or NAME+=VALUE.
  std::vector<Word> assignments;
  std::vector<Word> words;
  // The files of its redirections.
  std::vector<Word> inputs;
  std::vector<Word> outputs;
  // A here-document or a here-string.
  std::optional<Word> document;
};

// Receives the commands and function definitions that the parser finds.
class Interpreter {
 public:
  virtual ~Interpreter() = default;

  virtual void Run(const Statement& statement) = 0;
  virtual void Define(absl::string_view function, Word body) = 0;
  // Calls `parse` for commands that run in a shell of their own, and returns what they print.
  virtual std::string InSubshell(absl::FunctionRef<void()> parse) = 0;
};

class Parser {
 public:
  // Parses `text.value`. `text` must outlive the parser, and `text.source` all words that it gives.
  Parser(const Word& text, Syntax syntax, Scope& scope, Interpreter& interpreter);

  void Parse() { ParseList('\0'); }

 private:
  // The state of one command list, which ends at `closer`: a bracket, a backtick or NUL for none.
  struct List {
    char closer = '\0';
    Statement statement;
    int open_braces = 0;
    bool in_pattern = false;
    // Between [[ and ]], or csh's parentheses, where operators are plain words.
    int in_test = 0;
    // Whether the last command was a test, and a test that a file exists.
    bool after_test = false;
    bool after_test_for_file = false;
    // Scope::conditions() outside each open `if`, and at the start of the line's command.
    std::vector<int> outside_branches;
    int conditions = 0;
  };

  // In parser.cc: commands.
  void ParseList(char closer);
  bool ParseOperator(List& list);
  void ParseSeparator(List& list);
  void ParseParenthesis(List& list);
  void ParseFunction(List& list);
  void ParseRedirection(Statement& statement);
  void ParseDocument(Statement& statement);
  void ParseWord(List& list);
  bool TakeKeyword(absl::string_view word, List& list);
  void CountBranch(absl::string_view keyword, List& list);
  void ParseAssignment(size_t name_size, Statement& statement);
  bool Finish(List& list);
  bool SkipBlanks();
  void PassLineEnd();

  // In expansion.cc: words. With `split`, blanks in a variable's value break the word.
  void ReadFields(std::vector<Word>& words);
  void ReadWord(bool split, std::string& value);
  void ReadQuoted(char closer, std::string& value);
  void ReadDollar(bool split, std::string& value);
  std::string ReadBraces();
  std::string ReadSubstitution(char closer);
  void SkipArithmetic();
  // A word for the text from `start`, which is on `line`, to the current position.
  Word WordFrom(size_t start, int line, std::string value) const;
  int Line();

  bool AtEnd() const { return at_ >= text_.size() || scope_.exhausted(); }
  char Peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\n';
  }
  absl::string_view Rest() const { return text_.substr(std::min(at_, text_.size())); }
  bool Take(absl::string_view mark);

  const Word& whole_;
  absl::string_view text_;
  // Whether `text_` is a part of the script as written, so that words can point into it.
  bool verbatim_ = false;
  bool csh_;
  Scope& scope_;
  Interpreter& interpreter_;
  size_t at_ = 0;
  // Line() has counted the line breaks before `counted_`, and counts none past `last_line_`.
  size_t counted_ = 0;
  int line_;
  int last_line_;
  // Where the next line starts, if here-documents come before it.
  size_t after_documents_ = 0;
  // Within a function's definition nothing is run or expanded.
  bool in_definition_ = false;
  bool in_backticks_ = false;
};

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_PARSER_H_
