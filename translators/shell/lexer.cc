#include "translators/shell/lexer.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace jobglot::shell {
namespace {

constexpr CharSet kEscapableInDoubleQuotes("$`\"\\");

// The token from `start`, which is just after the opening quote, to the closing quote at `end`.
Token QuotedToken(Token::Kind kind, absl::string_view text, size_t start, size_t end) {
  end = std::min(end, text.size());
  return {kind, text.substr(start, end - start), std::min(end + 1, text.size()),
          end == text.size()};
}

// `text` starts with "${" or "$(". The expansion ends at the bracket that matches.
Token ExpansionToken(absl::string_view text) {
  const char closer = text[1] == '{' ? '}' : ')';
  size_t size = 2;
  for (int depth = 1; depth > 0 && size < text.size(); ++size) {
    if (text[size] == text[1]) ++depth;
    if (text[size] == closer) --depth;
  }
  return {Token::Kind::kExpansion, text.substr(0, size), size};
}

}  // namespace

Token FirstToken(absl::string_view text, bool in_double_quotes) {
  using Kind = Token::Kind;
  if (const size_t size = kSpecialCharacters.RunOutside(text); size > 0) {
    return {Kind::kPlain, text.substr(0, size), size};
  }
  if (text[0] == '\\' && text.size() > 1) {
    if (text[1] == '\n') return {Kind::kQuoted, "", 2};
    const bool keeps_backslash = in_double_quotes && !kEscapableInDoubleQuotes.Has(text[1]);
    return {Kind::kQuoted, keeps_backslash ? text.substr(0, 2) : text.substr(1, 1), 2};
  }
  if (!in_double_quotes && text[0] == '\'') {
    return QuotedToken(Kind::kQuoted, text, 1, text.find('\'', 1));
  }
  if (!in_double_quotes && absl::StartsWith(text, "$'")) {
    size_t end = 2;
    while (end < text.size() && text[end] != '\'') end += text[end] == '\\' ? 2 : 1;
    return QuotedToken(Kind::kAnsiC, text, 2, end);
  }
  return {Kind::kSpecial, text.substr(0, 1), 1};
}

bool ConsumeWord(absl::string_view& text, const CharSet& ends,
                 absl::FunctionRef<void(const Token&)> visit) {
  bool in_double_quotes = false;
  Token token = {};
  while (!text.empty() && (in_double_quotes || !ends.Has(text.front()))) {
    const bool expands = absl::StartsWith(text, "${") || absl::StartsWith(text, "$(");
    token = expands ? ExpansionToken(text) : FirstToken(text, in_double_quotes);
    text.remove_prefix(token.size);
    if (token.Is('"')) {
      in_double_quotes = !in_double_quotes;
      continue;
    }
    if (in_double_quotes && !expands && !token.Is('$') && !token.Is('`')) {
      token.kind = Token::Kind::kQuoted;
    }
    visit(token);
  }
  return !in_double_quotes && !token.unclosed;
}

std::string ConsumeDelimiter(absl::string_view& text) {
  std::string delimiter;
  ConsumeWord(text, kWordEnds,
              [&](const Token& token) { absl::StrAppend(&delimiter, token.text); });
  return delimiter;
}

}  // namespace jobglot::shell
