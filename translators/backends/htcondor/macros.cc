#include "translators/backends/htcondor/macros.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/htcondor/commands.h"
#include "translators/batch/header/values.h"
#include "translators/core/chars.h"
#include "translators/shell/words.h"

namespace jobglot::batch::htcondor {
namespace {

constexpr absl::string_view kDollar = "$(DOLLAR)";
constexpr absl::string_view kTwoDollars = "$$(DOLLARDOLLAR)";
constexpr int kDeepest = 32;

// Reads from the front of `rest`. Each level of the grammar takes the operators that bind alike.
std::optional<int64_t> ConsumeExpression(absl::string_view& rest, int level, int depth) {
  constexpr auto kOperators = std::to_array<absl::string_view>({"+-", "*/%"});
  constexpr int64_t kLargest = std::numeric_limits<int32_t>::max();
  rest = absl::StripLeadingAsciiWhitespace(rest);
  if (depth > kDeepest) return std::nullopt;
  if (std::cmp_equal(level, kOperators.size())) {
    if (!absl::ConsumePrefix(&rest, "(")) return ConsumeLenientNumber(rest);
    const std::optional<int64_t> inner = ConsumeExpression(rest, 0, depth + 1);
    return absl::ConsumePrefix(&rest, ")") ? inner : std::nullopt;
  }
  std::optional<int64_t> value =
      level == 0 && absl::StartsWith(rest, "-") ? 0 : ConsumeExpression(rest, level + 1, depth);
  while (value && !(rest = absl::StripLeadingAsciiWhitespace(rest)).empty() &&
         absl::StrContains(kOperators[level], rest.front())) {
    const char sign = rest.front();
    rest.remove_prefix(1);
    const std::optional<int64_t> other = ConsumeExpression(rest, level + 1, depth);
    if (!other || std::abs(*other) > kLargest || std::abs(*value) > kLargest ||
        (*other == 0 && (sign == '/' || sign == '%')))
      return std::nullopt;
    switch (sign) {
      case '+':
        *value += *other;
        break;
      case '-':
        *value -= *other;
        break;
      case '*':
        *value *= *other;
        break;
      case '/':
        *value /= *other;
        break;
      default:
        *value %= *other;
    }
  }
  return value;
}

}  // namespace

std::optional<Reference> FindReference(absl::string_view text) {
  static constexpr CharSet kInMacro = CharSet::AlnumAnd("_.+");
  for (size_t start = text.find('$'); start != absl::string_view::npos;
       start = text.find('$', start + 1)) {
    const absl::string_view rest = text.substr(start + 1);
    const size_t open = absl::StartsWith(rest, "$(") ? 1 : kNameCharacters.RunIn(rest);
    if (rest.substr(open, 1) != "(") continue;
    // A macro's name ends at its bracket or at the colon before its default.
    const size_t name_end = open + 1 + kInMacro.RunIn(rest.substr(open + 1));
    if (open == 0 &&
        (name_end == 1 || name_end == rest.size() || !absl::StrContains(":)", rest[name_end])))
      continue;
    size_t close = open;
    for (int depth = 1; depth > 0 && ++close < rest.size();)
      depth += static_cast<int>(rest[close] == '(') - static_cast<int>(rest[close] == ')');
    if (close == rest.size()) return std::nullopt;
    return Reference{start, close + 2, rest.substr(0, open),
                     rest.substr(open + 1, close - open - 1)};
  }
  return std::nullopt;
}

std::string EscapeMacros(absl::string_view literal) {
  std::string text;
  while (!literal.empty()) {
    const size_t plain = std::min(literal.find('$'), literal.size());
    const size_t end = std::min(literal.find_first_not_of('$', plain), literal.size());
    const size_t name = kNameCharacters.RunIn(literal.substr(end));
    const bool opens = literal.substr(end + name, 1) == "(";
    // Two dollar signs before a bracket would be filled in when the job is matched.
    const size_t pair = opens && name == 0 && end - plain >= 2 ? 2 : 0;
    absl::StrAppend(&text, literal.substr(0, plain));
    for (size_t i = plain; i < end - pair; ++i) absl::StrAppend(&text, opens ? kDollar : "$");
    if (pair > 0) absl::StrAppend(&text, kTwoDollars);
    literal.remove_prefix(end);
  }
  return text;
}

std::optional<std::string> LiteralOf(absl::string_view text) {
  std::string literal;
  while (const std::optional<Reference> reference = FindReference(text)) {
    const absl::string_view whole = text.substr(reference->start, reference->size);
    if (!absl::EqualsIgnoreCase(whole, kDollar) && whole != kTwoDollars) return std::nullopt;
    absl::StrAppend(&literal, text.substr(0, reference->start), whole == kTwoDollars ? "$$" : "$");
    text.remove_prefix(reference->start + reference->size);
  }
  return absl::StrCat(literal, text);
}

bool IsBuiltIn(absl::string_view lower_name) {
  return shell::IsAmong(lower_name,
                        "cluster clusterid process procid jobid node step row itemindex dollar "
                        "submit_file submit_time year month day arch opsys opsysandver opsysver "
                        "opsysmajorver islinux iswindows spool");
}

std::optional<std::string> Expander::Expand(absl::string_view text, int depth) {
  budget_ -= std::ssize(text) + 1;
  if (depth > kDeepest || budget_ < 0) return std::nullopt;
  std::string expanded;
  while (const std::optional<Reference> reference = FindReference(text)) {
    const std::optional<std::string> value =
        ValueOf(*reference, text.substr(reference->start, reference->size), depth);
    if (!value) return std::nullopt;
    absl::StrAppend(&expanded, text.substr(0, reference->start), *value);
    text.remove_prefix(reference->start + reference->size);
  }
  return absl::StrCat(expanded, text);
}

std::optional<std::string> Expander::ValueOf(const Reference& reference, absl::string_view whole,
                                             int depth) {
  if (!reference.function.empty()) {
    const std::optional<std::string> inside = Expand(reference.inside, depth + 1);
    if (!inside) return std::nullopt;
    for (const absl::string_view word : absl::StrSplit(*inside, ','))
      named_.insert(absl::AsciiStrToLower(CanonicalName(absl::StripAsciiWhitespace(word))));
    return absl::StrCat("$", reference.function, "(", *inside, ")");
  }
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(reference.inside, absl::MaxSplits(':', 1));
  const auto is_it = [&](const std::string& variable) {
    return absl::EqualsIgnoreCase(variable, parts.first);
  };
  if (absl::c_any_of(variables_, is_it)) return std::string(whole);
  const std::string name = absl::AsciiStrToLower(CanonicalName(parts.first));
  const auto found = macros_.find(name);
  if (found == macros_.end() && IsBuiltIn(name)) return std::string(whole);
  if (found == macros_.end() && keeps_undefined_ && parts.first == reference.inside) {
    undefined_.emplace(whole);
    return std::string(whole);
  }
  used_.insert(name);
  return Expand(
      found == macros_.end() || found->second.value.empty() ? parts.second : found->second.value,
      depth + 1);
}

std::optional<int64_t> Calculate(absl::string_view text) {
  const std::optional<int64_t> value = ConsumeExpression(text, 0, 0);
  return absl::StripAsciiWhitespace(text).empty() ? value : std::nullopt;
}

}  // namespace jobglot::batch::htcondor
