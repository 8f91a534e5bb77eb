#include "translators/shell/quoting.h"

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "translators/core/names.h"
#include "translators/shell/lexer.h"
#include "translators/shell/words.h"

namespace jobglot::shell {
namespace {

constexpr WordList kReservedWords =
    "case coproc do done elif else esac fi for function if in select then time until while";

constexpr WordList kBuiltins =
    ". : alias break cd command continue eval exec exit export hash read readonly return set "
    "shift source times trap type ulimit umask unset wait";

// Whether the shell takes this unquoted word, at the start of a command, for no program's name.
bool IsKeywordOrAssignment(absl::string_view word) {
  const size_t equals = word.find('=');
  if (equals == absl::string_view::npos) return IsAmong(word, kReservedWords);
  return IsShellName(absl::StripSuffix(word.substr(0, equals), "+"));
}

bool IsLiteral(const Token& token) {
  const auto is_safe = [](char c) { return kSafeUnquoted.Has(c) || !absl::ascii_isascii(c); };
  return token.kind == Token::Kind::kQuoted ||
         (token.kind == Token::Kind::kPlain && absl::c_all_of(token.text, is_safe));
}

}  // namespace

std::string Quote(absl::string_view text) {
  if (!text.empty() && kSafeUnquoted.HasAll(text) && !IsKeywordOrAssignment(text)) {
    return std::string(text);
  }
  static constexpr CharSet kUnsafeInDoubleQuotes("\"$`\\!\r");
  const bool prefers_double = absl::StrContains(text, '\'') && !kUnsafeInDoubleQuotes.HasAny(text);
  return prefers_double ? absl::StrCat("\"", text, "\"") : SingleQuote(text);
}

std::string SingleQuote(absl::string_view text) {
  static constexpr CharSet kNeedsCare("'\r");
  if (!kNeedsCare.HasAny(text)) return absl::StrCat("'", text, "'");
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}, {"\r\n", "\r''\n"}}), "'");
}

std::string EscapeInDoubleQuotes(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"$", "\\$"}, {"`", "\\`"}, {"\"", "\\\""}, {"\\", "\\\\"}});
}

bool IsBuiltin(absl::string_view command) { return IsAmong(command, kBuiltins); }

bool BuiltinHidesProgram(const std::vector<std::string>& words) {
  if (words[0] != "echo" && words[0] != "printf") return IsBuiltin(words[0]);
  return absl::c_any_of(words, [](const std::string& word) {
    return absl::StrContains(word, '\\') || absl::StartsWith(word, "-");
  });
}

std::optional<std::vector<std::string>> SplitLiteralWords(absl::string_view text) {
  static constexpr CharSet kBlanks(" \t");
  std::vector<std::string> words;
  bool is_literal = true;
  while (is_literal && !text.empty()) {
    text.remove_prefix(kBlanks.RunIn(text));
    if (text.empty() || absl::ConsumePrefix(&text, "\\\n")) continue;
    is_literal = !words.empty() || !IsKeywordOrAssignment(text.substr(0, kBlanks.RunOutside(text)));
    std::string& word = words.emplace_back();
    const bool is_closed = ConsumeWord(text, kBlanks, [&](const Token& token) {
      is_literal &= IsLiteral(token);
      absl::StrAppend(&word, token.text);
    });
    is_literal &= is_closed;
  }
  if (!is_literal) return std::nullopt;
  return words;
}

}  // namespace jobglot::shell
