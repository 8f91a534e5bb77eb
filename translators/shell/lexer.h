// The one place that knows how a shell reads quotes and backslashes. Everything that takes shell
// text apart is built on it. Any text is accepted.
#ifndef JOBGLOT_TRANSLATORS_SHELL_LEXER_H_
#define JOBGLOT_TRANSLATORS_SHELL_LEXER_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "translators/core/chars.h"

namespace jobglot::shell {

// The characters that end a word unless they are quoted: blanks, line breaks and operators.
inline constexpr CharSet kWordEnds(" \t\n;&|<>()");

// Those that end a run of plain text.
inline constexpr CharSet kSpecialCharacters(" \t\n;&|<>(){}#\\'\"$`");

struct Token {
  enum class Kind : uint8_t {
    kPlain,      // A run of characters that are no part of the shell's syntax.
    kSpecial,    // One character that may be: a blank, an operator, a bracket, #, ", $ or `.
    kQuoted,     // Text that single quotes or a backslash protect. Empty for a continued line.
    kAnsiC,      // The inside of bash's $'...', with its escapes still in it.
    kExpansion,  // A whole ${...} or $(...). Only ConsumeWord gives this kind.
  };

  bool Is(char special) const { return kind == Kind::kSpecial && text.front() == special; }

  Kind kind;
  // The token without its quotes or backslash, and its size in the source with them.
  absl::string_view text;
  size_t size;
  // The source ends before the closing quote.
  bool unclosed = false;
};

// The token that `text`, which is not empty, starts with.
Token FirstToken(absl::string_view text, bool in_double_quotes = false);

// Removes one word from `text`, up to an unquoted character of `ends`, and visits its tokens.
// Literal text in double quotes arrives as kQuoted. Returns false if a quote is not closed.
bool ConsumeWord(absl::string_view& text, const CharSet& ends,
                 absl::FunctionRef<void(const Token&)> visit);

// Removes the word that follows "<<" from `text`. Returns the line that ends the here-document.
std::string ConsumeDelimiter(absl::string_view& text);

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_LEXER_H_
