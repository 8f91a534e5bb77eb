#include "translators/backends/htcondor/job_values.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/htcondor/commands.h"
#include "translators/backends/htcondor/description.h"
#include "translators/backends/htcondor/macros.h"
#include "translators/backends/htcondor/queue.h"
#include "translators/batch/header/values.h"
#include "translators/core/names.h"
#include "translators/shell/quoting.h"

namespace jobglot::batch::htcondor {
namespace {

// Shell between these two characters, which no description may hold, gives a value.
constexpr char kMarkStart = '\x01';
constexpr char kMarkEnd = '\x02';
constexpr int kDeepestValue = 32;

// The shell has no blanks or quotes, so that it stays in one argument.
std::string Mark(absl::string_view shell) {
  return absl::StrCat(std::string(1, kMarkStart), shell, std::string(1, kMarkEnd));
}

// $Fp is the folder, $Fn the name without its extension, and $Fx the extension.
std::optional<std::string> PartOfPath(absl::string_view letters, absl::string_view path) {
  if (letters.empty() || letters.find_first_not_of("pnx") != absl::string_view::npos)
    return std::nullopt;
  const size_t name = path.rfind('/') + 1;
  const size_t dot = path.rfind('.') == absl::string_view::npos || path.rfind('.') <= name
                         ? path.size()
                         : path.rfind('.');
  return absl::StrCat(absl::StrContains(letters, 'p') ? path.substr(0, name) : "",
                      absl::StrContains(letters, 'n') ? path.substr(name, dot - name) : "",
                      absl::StrContains(letters, 'x') ? path.substr(dot) : "");
}

// Takes formats such as "%d", "%03d" and "run%4d".
std::optional<std::string> FormatNumber(std::optional<int64_t> number, absl::string_view format) {
  constexpr int kWidest = 100;
  const size_t start = format.find('%');
  const size_t end = format.find_first_not_of("0123456789", start + 1);
  if (!number || start == absl::string_view::npos || end == absl::string_view::npos ||
      format[end] != 'd')
    return std::nullopt;
  const int width =
      std::min(ParseCount(format.substr(start + 1, end - start - 1)).value_or(0), kWidest);
  return absl::StrCat(format.substr(0, start),
                      format[start + 1] == '0' ? absl::StrFormat("%0*d", width, *number)
                                               : absl::StrFormat("%*d", width, *number),
                      format.substr(end + 1));
}

std::optional<std::string> Substring(absl::string_view text, absl::Span<const std::string> bounds) {
  const std::optional<int64_t> start = bounds.empty() ? std::nullopt : Calculate(bounds[0]);
  const std::optional<int64_t> length = bounds.size() > 1 ? Calculate(bounds[1]) : std::ssize(text);
  if (!start || !length) return std::nullopt;
  text.remove_prefix(
      std::clamp<int64_t>(*start < 0 ? *start + std::ssize(text) : *start, 0, std::ssize(text)));
  return std::string(
      text.substr(0, std::max<int64_t>(*length < 0 ? *length + std::ssize(text) : *length, 0)));
}

}  // namespace

JobValues::JobValues(const Statement& statement, int64_t row, absl::string_view item, int64_t first,
                     std::optional<int64_t> process)
    : statement_(statement) {
  const bool is_single = statement.queue.count == 1;
  const std::string number = process ? absl::StrCat(*process) : Mark("${_index:-0}");
  variables_ = {{"cluster", Mark("${_id}")},
                {"clusterid", Mark("${_id}")},
                {"process", number},
                {"procid", number},
                {"jobid", Mark("${_id}") + "." + number},
                {"step", process || is_single ? absl::StrCat(process.value_or(first) - first)
                                              : Mark(absl::StrCat("$((_index-", first, "))"))},
                {"row", absl::StrCat(row)},
                {"itemindex", absl::StrCat(row)},
                {"node", Mark("${JOBGLOT_RANK:-0}")},
                {"dollar", "$"}};
  const std::vector<std::string> values = ValuesOf(statement.queue, item);
  for (size_t i = 0; i < values.size(); ++i)
    variables_[absl::AsciiStrToLower(statement.queue.variables[i])] =
        absl::StrReplaceAll(values[i], {{"\x01", ""}, {"\x02", ""}});
}

std::string JobValues::Get(const std::string& command) {
  command_ = command;
  const auto found = statement_.commands.find(command);
  return found == statement_.commands.end() ? "" : Evaluate(found->second.value, 0);
}

std::string JobValues::Evaluate(absl::string_view text, int depth) {
  std::string result;
  while (const std::optional<Reference> use = FindReference(text)) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(use->inside, absl::MaxSplits(':', 1));
    std::optional<std::string> value;
    if (depth < kDeepestValue && --budget_ > 0)
      value = use->function.empty() ? ValueOf(parts.first, depth)
                                    : Call(use->function, use->inside, depth);
    const bool is_macro = use->function.empty();
    // condor_submit takes a macro without a definition to be empty.
    if (!value && is_macro && depth < kDeepestValue && budget_ > 0 &&
        !IsBuiltIn(absl::AsciiStrToLower(parts.first)))
      value = "";
    if (value && value->empty() && is_macro) value = Evaluate(parts.second, depth + 1);
    if (!value && !failure_)
      failure_.emplace(
          absl::StrCat("$", use->function, "(", use->function.empty() ? parts.first : "...", ")"),
          command_);
    budget_ -= std::ssize(value.value_or(""));
    absl::StrAppend(&result, text.substr(0, use->start), value.value_or(""));
    text.remove_prefix(use->start + use->size);
  }
  return absl::StrCat(result, text);
}

std::optional<std::string> JobValues::ValueOf(absl::string_view name, int depth) {
  if (const auto own = variables_.find(absl::AsciiStrToLower(name)); own != variables_.end())
    return own->second;
  const auto found = statement_.commands.find(absl::AsciiStrToLower(CanonicalName(name)));
  if (found == statement_.commands.end()) return std::nullopt;
  return Evaluate(found->second.value, depth + 1);
}

std::optional<std::string> JobValues::Call(absl::string_view function, absl::string_view inside,
                                           int depth) {
  if (function == "$")
    return inside == "DOLLARDOLLAR" ? std::optional<std::string>("$$") : std::nullopt;
  if (function == "ENV")
    return IsShellName(inside) ? std::optional(Mark(absl::StrCat("${", inside, "-}")))
                               : std::nullopt;
  std::vector<std::string> words = absl::StrSplit(Evaluate(inside, depth + 1), ',');
  for (std::string& word : words) absl::StripAsciiWhitespace(&word);
  const std::string subject = ValueOf(words[0], depth).value_or(words[0]);
  if (HasMarks(subject)) {
    needs_process_ = true;
    return std::nullopt;
  }
  if (function == "INT")
    return FormatNumber(Calculate(subject), words.size() > 1 ? words[1] : "%d");
  if (function == "SUBSTR") return Substring(subject, absl::MakeSpan(words).subspan(1));
  if (function == "BASENAME" && words.size() == 1) return PartOfPath("nx", subject);
  if (function == "DIRNAME") return PartOfPath("p", subject);
  if (absl::ConsumePrefix(&function, "F")) return PartOfPath(function, subject);
  if (function != "CHOICE" || words.size() < 2) return std::nullopt;
  words.erase(words.begin());
  if (words.size() == 1) words = absl::StrSplit(ValueOf(words[0], depth).value_or(""), ',');
  const int64_t index = Calculate(subject).value_or(-1);
  return index >= 0 && index < std::ssize(words)
             ? std::optional(std::string(absl::StripAsciiWhitespace(words[index])))
             : std::nullopt;
}

std::string ShellWordOf(absl::string_view text) {
  if (!HasMarks(text)) return shell::Quote(text);
  std::string word = "\"";
  bool in_mark = false;
  for (const absl::string_view piece : absl::StrSplit(text, absl::ByAnyChar("\x01\x02"))) {
    absl::StrAppend(&word, in_mark ? std::string(piece) : shell::EscapeInDoubleQuotes(piece));
    in_mark = !in_mark;
  }
  return word + '"';
}

bool HasMarks(absl::string_view text) { return absl::StrContains(text, kMarkStart); }

}  // namespace jobglot::batch::htcondor
