#include "translators/batch/header/option_parser.h"

#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_table.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/look_alikes.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/shell/lexer.h"
#include "translators/shell/quoting.h"
#include "translators/shell/words.h"

namespace jobglot::batch {
namespace {

bool IsOptionWord(absl::string_view word) {
  return word.size() > 1 && word[0] == '-' && word != "--";
}

// Splits at the commas outside quotes, and removes the quotes.
std::vector<std::string> SplitEntries(absl::string_view list) {
  std::vector<std::string> entries(1);
  char quote = 0;
  for (const char c : list) {
    if (quote == 0 && c == ',') {
      entries.emplace_back();
    } else if (c == quote ||
               (quote == 0 && (c == '"' || c == '\'') && absl::EndsWith(entries.back(), "="))) {
      quote = quote == 0 ? c : '\0';
    } else {
      entries.back() += c;
    }
  }
  return entries;
}

}  // namespace

std::string HintForWord(absl::string_view word, absl::string_view otherwise) {
  const std::optional<LookAlike> odd = FindLookAlike(word);
  return odd ? absl::StrCat("it holds ", odd->name, "; ", odd->Fix()) : std::string(otherwise);
}

std::vector<std::string> SplitLikeShell(absl::string_view text, const Place& place,
                                        Report& report) {
  static constexpr CharSet kBlanks(" \t\v\f");
  std::vector<std::string> words;
  for (text.remove_prefix(kBlanks.RunIn(text)); !text.empty() && text[0] != '#';
       text.remove_prefix(kBlanks.RunIn(text))) {
    std::string& word = words.emplace_back();
    if (shell::ConsumeWord(text, kBlanks,
                           [&](const shell::Token& token) { absl::StrAppend(&word, token.text); }))
      continue;
    report.AddAt(Code::kSyntaxError, place, "a quote is never closed",
                 "close it, or put a backslash before it");
    return {};
  }
  return words;
}

std::optional<std::string> QuoteLikeShell(absl::string_view value) {
  if (!value.empty() && shell::kSafeUnquoted.HasAll(value)) return std::string(value);
  // The submit commands agree on quotes, but not on backslashes inside them.
  if (!absl::StrContains(value, '\'') && value.find_first_of("\"\\") != absl::string_view::npos)
    return absl::StrCat("'", value, "'");
  if (value.find_first_of("\"\\") != absl::string_view::npos) return std::nullopt;
  return absl::StrCat("\"", value, "\"");
}

std::vector<std::string> OptionParser::Parse(absl::Span<const std::string>& words, int line) {
  line_ = line;
  std::vector<std::string> names;
  // What is left of a word that holds several options, or an option and its value.
  absl::string_view rest;
  while (!rest.empty() || !words.empty()) {
    if (rest.empty()) {
      if (line == kOnCommandLine && !IsOptionWord(words.front())) break;
      const absl::string_view word = words.front();
      words.remove_prefix(1);
      if (!IsOptionWord(word) || NameIn(word.substr(1)).empty()) {
        Refuse(word, words);
        continue;
      }
      rest = word.substr(1);
    }
    const std::string& name = names.emplace_back(NameIn(rest));
    const Option& option = *table_.Find(name);
    rest.remove_prefix(name.size());
    Directive directive = {.name = name, .line = line, .dashes = table_.dashes};
    if (option.form != Form::kFlag)
      directive.value = ConsumeValue(option.form, std::exchange(rest, ""), words);
    if (option.form != Form::kFlag && !directive.value) {
      report_.AddAt(Code::kMissingField, directive.place(), "this option needs a value",
                    absl::StrCat("write ", option.rule != nullptr ? option.rule->expected : "it",
                                 " after the option, on the same line"));
    } else if (line == kOnCommandLine && shell::IsAmong(name, table_.for_submitter)) {
      report_.AddAt({Code::kDirectiveIgnored, v1::IMPACT_NONE}, directive.place(),
                    "this option is about the submit command itself, and is no part of the job",
                    "give its counterpart to the command that submits the translated job");
    } else if (HasEntries(option.form)) {
      StoreEntries(option, name, *directive.value);
    } else {
      Store(option, std::move(directive));
    }
  }
  return names;
}

absl::string_view OptionParser::NameIn(absl::string_view word) const {
  const auto find = [&](absl::string_view name) {
    const Option* option = OptionOf(name) == name ? table_.Find(name) : nullptr;
    return option != nullptr && option->form != Form::kInternal ? option : nullptr;
  };
  constexpr size_t kLongestWord = 16;
  if (find(word) != nullptr) return word;
  const Option* letter = table_.joins_values ? find(word.substr(0, 1)) : nullptr;
  if (letter == nullptr) return "";
  // After a flag, the rest of the word must be further options.
  const bool is_whole = letter->form != Form::kFlag ||
                        (word.size() <= kLongestWord && !NameIn(word.substr(1)).empty());
  return is_whole ? word.substr(0, 1) : "";
}

std::optional<std::string> OptionParser::ConsumeValue(Form form, absl::string_view joined,
                                                      absl::Span<const std::string>& words) {
  if (!joined.empty()) return std::string(joined);
  size_t count = form == Form::kTwoWords ? 2 : 1;
  if (form == Form::kOneOrTwoWords && words.size() > 1 && !absl::StrContains(words[0], ':') &&
      !IsOptionWord(words[1]))
    count = 2;
  if (form == Form::kSoftRequests) {
    // These are pairs of an option and its value.
    count = 0;
    while (count + 1 < words.size() && (words[count] == "-l" || words[count] == "-q")) count += 2;
  }
  if (words.size() < count) {
    words = {};
    return std::nullopt;
  }
  std::string value = absl::StrJoin(words.first(count), " ");
  words.remove_prefix(count);
  return value;
}

void OptionParser::StoreEntries(const Option& option, const std::string& name,
                                absl::string_view list) {
  std::vector<Directive> entries;
  for (const std::string& entry : SplitEntries(list)) {
    const size_t equals = entry.find('=');
    const absl::string_view key =
        absl::StripAsciiWhitespace(absl::string_view(entry).substr(0, equals));
    if (equals == std::string::npos && key.empty()) continue;
    if (option.form == Form::kAssignments && equals == std::string::npos && !entries.empty() &&
        entries.back().value) {
      absl::StrAppend(&*entries.back().value, ",", entry);
    } else if (key.empty() || key.find_first_of(" \t") != absl::string_view::npos) {
      report_.AddAt(
          Code::kSyntaxError, {absl::StrCat(table_.dashes, name), line_},
          "an entry of this list has no name, or a blank in its name",
          HintForWord(entry, "write NAME=VALUE, with commas and no blanks between the entries"));
    } else {
      entries.push_back(
          {.name = absl::StrCat(name, ".", key), .line = line_, .dashes = table_.dashes});
      if (equals != std::string::npos) entries.back().value = entry.substr(equals + 1);
    }
  }
  for (Directive& entry : entries) {
    const Option& row = *table_.Find(entry.name);
    Store(row, std::move(entry));
  }
}

void OptionParser::Store(const Option& option, Directive directive) {
  const std::string value = directive.value.value_or("");
  if (directives_.full()) {
    if (report_.Has(Code::kLimitExceeded)) return;
    return report_.AddAt(Code::kLimitExceeded, directive.place(),
                         absl::StrCat("the job has more than ", Directives::kCapacity, " options"),
                         "set its variables in the script");
  }
  if (option.rule != nullptr && !option.rule->accepts(value)) {
    return report_.AddAt(
        Code::kInvalidValue, directive.place(),
        absl::StrCat(syntax_.submit_command, " does not take the value ", Quoted(value)),
        HintForWord(value, absl::StrCat("write ", option.rule->expected)));
  }
  if (const std::optional<LookAlike> odd = FindLookAlike(value)) {
    report_.AddAt(
        Code::kSuspiciousValue, directive.place(),
        absl::StrCat(syntax_.submit_command, " takes ", odd->name, " as a part of the value"),
        odd->Fix());
  }
  const Directive* earlier = directives_.Find(directive.name);
  // Overriding the script is what the command line is for.
  const bool overrides =
      earlier != nullptr && line_ == kOnCommandLine && earlier->line != kOnCommandLine;
  if (earlier != nullptr && earlier->value != directive.value && !overrides) {
    if (option.form == Form::kList || HasLines(option.form)) {
      if (!report_.Spend(std::ssize(*earlier->value))) return;
      directive.value =
          absl::StrCat(*earlier->value, option.form == Form::kList ? "," : "\n", value);
    } else {
      report_.AddAt(Code::kDirectiveIgnored, earlier->place(),
                    absl::StrCat("the same option ", directive.where(), " replaces this"),
                    "keep one of the two");
    }
  }
  directives_.Set(std::move(directive));
}

void OptionParser::Refuse(absl::string_view word, absl::Span<const std::string>& words) {
  const Place place = {
      std::string(line_ == kOnCommandLine ? syntax_.submit_command : syntax_.prefix), line_};
  const std::string shown = Quoted(word.substr(0, word.find('=')));
  if (IsOptionWord(word)) {
    const std::string nearest =
        report_.error_count() < kMostSuggestions ? table_.Suggest(word.substr(1)) : "";
    report_.AddAt(Code::kUnknownField, place,
                  absl::StrCat(syntax_.submit_command, " has no option ", shown),
                  HintForWord(word, nearest.empty()
                                        ? "remove it, or check that the script is for this manager"
                                        : nearest));
  } else {
    report_.AddAt(
        Code::kSyntaxError, place,
        absl::StrCat(shown, " is neither an option nor an option's value"),
        HintForWord(
            word,
            absl::StrCat(
                "quote a value that holds blanks, and start a comment with \"# \" rather than ",
                syntax_.prefix)));
  }
  while (line_ != kOnCommandLine && !words.empty() && !IsOptionWord(words.front()))
    words.remove_prefix(1);
}

}  // namespace jobglot::batch
