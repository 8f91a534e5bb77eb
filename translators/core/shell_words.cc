#include "translators/core/shell_words.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/names.h"

namespace jobglot {
namespace {

constexpr auto kReservedWords = std::to_array<absl::string_view>(
    {"case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "in",
     "select", "then", "time", "until", "while"});

constexpr auto kBuiltins = std::to_array<absl::string_view>(
    {".",     ":",      "alias", "break",  "cd",       "command", "continue", "eval",  "exec",
     "exit",  "export", "hash",  "read",   "readonly", "return",  "set",      "shift", "source",
     "times", "trap",   "type",  "ulimit", "umask",    "unset",   "wait"});

constexpr CharSet kInert = CharSet::AlnumAnd("_-+./:,@%=");

// Whether a command that starts with this bare word is no simple command.
bool IsSyntax(absl::string_view word) {
  const size_t equals = word.find('=');
  if (equals != absl::string_view::npos) {
    return IsShellName(absl::StripSuffix(word.substr(0, equals), "+"));
  }
  return std::find(kReservedWords.begin(), kReservedWords.end(), word) != kReservedWords.end();
}

// `text` starts after the opening quote.
bool ConsumeDoubleQuoted(absl::string_view& text, std::string& word) {
  while (!text.empty()) {
    char c = text.front();
    text.remove_prefix(1);
    if (c == '"') return true;
    if (c == '$' || c == '`') return false;
    if (c == '\\' && !text.empty() && absl::StrContains("$`\"\\\n", text.front())) {
      c = text.front();
      text.remove_prefix(1);
      if (c == '\n') continue;
    }
    word += c;
  }
  return false;
}

bool ConsumeWord(absl::string_view& text, std::string& word) {
  while (!text.empty() && text.front() != ' ' && text.front() != '\t') {
    const char c = text.front();
    text.remove_prefix(1);
    if (c == '\'') {
      const size_t end = text.find('\'');
      if (end == absl::string_view::npos) return false;
      absl::StrAppend(&word, text.substr(0, end));
      text.remove_prefix(end + 1);
    } else if (c == '"') {
      if (!ConsumeDoubleQuoted(text, word)) return false;
    } else if (c == '\\' && !text.empty()) {
      if (text.front() != '\n') word += text.front();
      text.remove_prefix(1);
    } else if (kInert.Has(c) || !absl::ascii_isascii(c)) {
      word += c;
    } else {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string ShellQuote(absl::string_view text) {
  if (!text.empty() && kInert.HasAll(text) && !IsSyntax(text)) {
    return std::string(text);
  }
  static constexpr CharSet kLiveInQuotes("\"$`\\!\r");
  if (absl::StrContains(text, '\'') && !kLiveInQuotes.HasAny(text)) {
    return absl::StrCat("\"", text, "\"");
  }
  return absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "'\\''"}, {"\r\n", "\r''\n"}}), "'");
}

bool IsBuiltin(absl::string_view command) {
  return std::find(kBuiltins.begin(), kBuiltins.end(), command) != kBuiltins.end();
}

bool MeetsBuiltin(const std::vector<std::string>& words) {
  if (words[0] != "echo" && words[0] != "printf") return IsBuiltin(words[0]);
  return std::any_of(words.begin(), words.end(), [](const std::string& word) {
    return absl::StrContains(word, '\\') || absl::StartsWith(word, "-");
  });
}

std::optional<std::vector<std::string>> SplitLiteralWords(absl::string_view text) {
  std::vector<std::string> words;
  while (!text.empty()) {
    if (absl::ConsumePrefix(&text, " ") || absl::ConsumePrefix(&text, "\t") ||
        absl::ConsumePrefix(&text, "\\\n")) {
      continue;
    }
    if (words.empty() && IsSyntax(text.substr(0, text.find_first_of(" \t")))) return std::nullopt;
    if (!ConsumeWord(text, words.emplace_back())) return std::nullopt;
  }
  return words;
}

}  // namespace jobglot
