#include "translators/backends/htcondor/arguments.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/core/chars.h"
#include "translators/core/status_macros.h"

namespace jobglot::batch::htcondor {
namespace {

constexpr CharSet kQuotes("'\"");
constexpr CharSet kEndsBareText("'\" \t\n\v\f\r");

// Single quotes group, and either kind of quote stands for itself if it is doubled.
absl::StatusOr<std::vector<std::string>> ParseNewSyntax(absl::string_view text) {
  text.remove_prefix(1);
  if (!absl::ConsumeSuffix(&text, "\""))
    return absl::InvalidArgumentError(
        "the value starts with a double quote, and does not end with one");
  std::vector<std::string> words;
  bool in_word = false;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool is_doubled = i + 1 < text.size() && text[i + 1] == c;
    if (c == '"' && !is_doubled)
      return absl::InvalidArgumentError("a double quote inside the value is not doubled");
    if (!quoted && absl::ascii_isspace(c)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '\'' && !(quoted && is_doubled)) {
      quoted = !quoted;
      continue;
    }
    if (kQuotes.Has(c)) {
      words.back() += text[i++];
      continue;
    }
    const size_t run = (quoted ? kQuotes : kEndsBareText).RunOutside(text.substr(i));
    absl::StrAppend(&words.back(), text.substr(i, run));
    i += run - 1;
  }
  if (quoted) return absl::InvalidArgumentError("a single quote is never closed");
  return words;
}

}  // namespace

absl::StatusOr<std::vector<std::string>> ParseArguments(absl::string_view text) {
  if (HasNewSyntax(text)) return ParseNewSyntax(text);
  if (absl::StrContains(absl::StrReplaceAll(text, {{"\\\"", ""}}), '"'))
    return absl::InvalidArgumentError(
        "a double quote stands without a backslash, and not around the whole value");
  return std::vector<std::string>(absl::StrSplit(absl::StrReplaceAll(text, {{"\\\"", "\""}}),
                                                 absl::ByAnyChar(" \t\n"), absl::SkipEmpty()));
}

absl::StatusOr<Variables> ParseEnvironment(absl::string_view text) {
  std::vector<std::string> entries = absl::StrSplit(text, ';', absl::SkipWhitespace());
  if (HasNewSyntax(text)) {
    JOBGLOT_ASSIGN_OR_RETURN(entries, ParseNewSyntax(text));
  }
  Variables variables;
  for (const std::string& entry : entries) {
    const size_t equals = entry.find('=');
    if (equals == 0 || equals == std::string::npos)
      return absl::InvalidArgumentError("an entry is not NAME=VALUE");
    variables.emplace_back(absl::StripLeadingAsciiWhitespace(entry.substr(0, equals)),
                           entry.substr(equals + 1));
  }
  return variables;
}

std::string QuoteWord(absl::string_view word) {
  const bool is_plain = !word.empty() && word.find_first_of(" \t'") == absl::string_view::npos;
  const std::string text = absl::StrReplaceAll(word, {{"\"", "\"\""}, {"'", "''"}});
  return is_plain ? text : absl::StrCat("'", text, "'");
}

std::string FormatArguments(absl::Span<const std::string> words, bool wants_old_syntax) {
  const auto fits_old_syntax = [](const std::string& word) {
    return !word.empty() && word.find_first_of(" \t") == std::string::npos && word.back() != '\\';
  };
  if (wants_old_syntax && absl::c_all_of(words, fits_old_syntax))
    return absl::StrReplaceAll(absl::StrJoin(words, " "), {{"\"", "\\\""}});
  return absl::StrCat("\"",
                      absl::StrJoin(words, " ",
                                    [](std::string* out, const std::string& word) {
                                      out->append(QuoteWord(word));
                                    }),
                      "\"");
}

}  // namespace jobglot::batch::htcondor
