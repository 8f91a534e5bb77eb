#include "translators/batch/header/values.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/core/array.h"
#include "translators/core/chars.h"
#include "translators/core/quantity.h"

namespace jobglot::batch {
namespace {

constexpr int64_t kLargestInt = std::numeric_limits<int32_t>::max();
constexpr int64_t kKibi = 1024;

using Halves = std::pair<absl::string_view, absl::string_view>;

// Removes the digits at the start of `text`, and returns their value.
std::optional<int64_t> ConsumeNumber(absl::string_view& text) {
  static constexpr CharSet kDigits("0123456789");
  const size_t size = kDigits.RunIn(text);
  int64_t number = 0;
  if (!absl::SimpleAtoi(text.substr(0, size), &number)) return std::nullopt;
  text.remove_prefix(size);
  return number;
}

// Slurm lets a closing bracket follow any number of a range.
std::optional<int32_t> ConsumeIndex(absl::string_view& text) {
  const std::optional<int64_t> index = ConsumeLenientNumber(text);
  absl::ConsumePrefix(&text, "]");
  if (!index || *index > kMaxArrayIndex) return std::nullopt;
  return static_cast<int32_t>(*index);
}

bool ParseIndexRange(absl::string_view text, v1::IndexRange& range) {
  absl::ConsumePrefix(&text, "[");
  const std::optional<int32_t> first = ConsumeIndex(text);
  if (!first) return false;
  range.set_first(*first);
  if (!absl::ConsumePrefix(&text, "-")) return text.empty();
  const std::optional<int32_t> last = ConsumeIndex(text);
  if (!last || *last < *first) return false;
  range.set_last(*last);
  if (!absl::ConsumePrefix(&text, ":")) return text.empty();
  range.set_step(ConsumeIndex(text).value_or(0));
  return range.step() > 0 && text.empty();
}

struct ConditionName {
  v1::DependencyCondition condition;
  absl::string_view name;
};

constexpr std::array<ConditionName, 5> kConditionNames = {{
    {v1::DEPENDENCY_CONDITION_SUCCEEDED, "afterok"},
    {v1::DEPENDENCY_CONDITION_FAILED, "afternotok"},
    {v1::DEPENDENCY_CONDITION_ENDED, "afterany"},
    {v1::DEPENDENCY_CONDITION_STARTED, "after"},
    {v1::DEPENDENCY_CONDITION_ELEMENT_SUCCEEDED, "aftercorr"},
}};

absl::string_view NameOfCondition(v1::DependencyCondition condition) {
  for (const ConditionName& entry : kConditionNames) {
    if (entry.condition == condition) return entry.name;
  }
  return kConditionNames.front().name;
}

}  // namespace

bool IsDigits(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), absl::ascii_isdigit);
}

std::optional<int64_t> ConsumeLenientNumber(absl::string_view& text) {
  text = absl::StripPrefix(absl::StripLeadingAsciiWhitespace(text), "+");
  return ConsumeNumber(text);
}

std::optional<int32_t> ParseCount(absl::string_view text) {
  const std::optional<int64_t> number = ConsumeLenientNumber(text);
  if (!number || !text.empty() || *number > kLargestInt) return std::nullopt;
  return static_cast<int32_t>(*number);
}

std::optional<int64_t> ParseSeconds(absl::string_view text) {
  if (text == "-1" || absl::EqualsIgnoreCase(text, "infinite") ||
      absl::EqualsIgnoreCase(text, "unlimited")) {
    return 0;
  }
  constexpr std::array<int64_t, 4> kUnits = {86'400, 3'600, 60, 1};
  const auto colons = std::count(text.begin(), text.end(), ':');
  const bool has_days = absl::StrContains(text, '-');
  if (colons > 2) return std::nullopt;
  size_t unit = 0;
  if (!has_days) unit = colons == 2 ? 1 : 2;
  if (has_days && colons == 0) absl::ConsumeSuffix(&text, "-");  // "2-" is two days.

  int64_t seconds = 0;
  do {
    const std::optional<int64_t> number = ConsumeNumber(text);
    if (!number || *number > kLargestInt) return std::nullopt;
    seconds += *number * kUnits[unit++];
  } while (absl::ConsumePrefix(&text, unit == 1 ? "-" : ":"));
  // sbatch counts seconds in 32 bits, and would wrap around.
  if (!text.empty() || seconds > kLargestInt - 60) return std::nullopt;
  return seconds;
}

std::string FormatMinutes(int64_t minutes) {
  const int64_t days = minutes / 60 / 24;
  const std::string clock = absl::StrFormat("%02d:%02d:00", minutes / 60 % 24, minutes % 60);
  return days == 0 ? clock : absl::StrCat(days, "-", clock);
}

std::optional<int64_t> ParseMegabytes(absl::string_view text) {
  const std::optional<int64_t> number = ConsumeLenientNumber(text);
  if (!number) return std::nullopt;
  if (text.size() == 2 && absl::ascii_toupper(text.back()) == 'B') text.remove_suffix(1);
  int64_t megabytes = *number;
  if (absl::EqualsIgnoreCase(text, "k")) {
    megabytes = DivideUp(*number, kKibi);
  } else if (absl::EqualsIgnoreCase(text, "g")) {
    megabytes = SaturatingMultiply(*number, kKibi);
  } else if (absl::EqualsIgnoreCase(text, "t")) {
    megabytes = SaturatingMultiply(*number, kKibi * kKibi);
  } else if (!text.empty() && !absl::EqualsIgnoreCase(text, "m")) {
    return std::nullopt;
  }
  if (megabytes > std::numeric_limits<int64_t>::max() / kMebibyte + 1) return std::nullopt;
  return megabytes;
}

std::string FormatMegabytes(int64_t megabytes) {
  if (megabytes == 0) return "0";
  if (megabytes % (kKibi * kKibi) == 0) return absl::StrCat(megabytes / kKibi / kKibi, "T");
  if (megabytes % kKibi == 0) return absl::StrCat(megabytes / kKibi, "G");
  return absl::StrCat(megabytes, "M");
}

std::optional<v1::Array> ParseArray(absl::string_view text) {
  const Halves parts = absl::StrSplit(text, absl::MaxSplits('%', 1));
  v1::Array array;
  for (const absl::string_view range : absl::StrSplit(parts.first, ',', absl::SkipEmpty())) {
    if (!ParseIndexRange(range, *array.add_indices())) return std::nullopt;
  }
  if (array.indices().empty()) return std::nullopt;
  if (!parts.second.empty()) {
    const std::optional<int32_t> cap = ParseCount(absl::StripSuffix(parts.second, "]"));
    if (!cap) return std::nullopt;
    if (*cap > 0) array.set_max_running(*cap);
  }
  return array;
}

bool IsPlainName(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("_-.+=", c);
  });
}

std::vector<v1::Dependency> ParseDependencies(absl::string_view text,
                                              bool (*is_job_id)(absl::string_view)) {
  std::vector<v1::Dependency> dependencies;
  for (const absl::string_view clause : absl::StrSplit(text, ',')) {
    const Halves parts = absl::StrSplit(clause, absl::MaxSplits(':', 1));
    const auto* known =
        std::find_if(kConditionNames.begin(), kConditionNames.end(),
                     [&](const ConditionName& entry) { return entry.name == parts.first; });
    if (known == kConditionNames.end()) return {};
    for (const absl::string_view job : absl::StrSplit(parts.second, ':')) {
      if (!is_job_id(job)) return {};
      v1::Dependency& dependency = dependencies.emplace_back();
      dependency.set_job(std::string(job));
      dependency.set_condition(known->condition);
    }
  }
  return dependencies;
}

std::string FormatDependencies(const std::vector<v1::Dependency>& dependencies, bool grouped) {
  std::string text;
  absl::string_view previous;
  for (const v1::Dependency& dependency : dependencies) {
    const absl::string_view name = NameOfCondition(dependency.condition());
    if (!grouped || name != previous) absl::StrAppend(&text, text.empty() ? "" : ",", name);
    absl::StrAppend(&text, ":", dependency.job());
    previous = name;
  }
  return text;
}

bool RemoveRepeatedIndices(v1::Array& array) {
  if (array.indices_size() == 1) return false;
  std::vector<int32_t> indices = IndicesOf(array);
  absl::c_sort(indices);
  if (absl::c_adjacent_find(indices) == indices.end()) return false;
  array.clear_indices();
  v1::IndexRange* range = nullptr;
  for (const int32_t index : indices) {
    if (range == nullptr || index > std::max(range->first(), range->last()) + 1) {
      range = array.add_indices();
      range->set_first(index);
    } else if (index != range->first()) {
      range->set_last(index);
    }
  }
  return true;
}

int64_t HighestIndex(const v1::Array& array) {
  int64_t highest = 0;
  for (const v1::IndexRange& range : array.indices())
    highest = std::max(highest, range.first() + (SizeOf(range) - 1) * StepOf(range));
  return highest;
}

std::string PlainJobId(absl::string_view id) {
  id = id.substr(0, id.find_first_of(".@"));
  const bool has_brackets = absl::ConsumeSuffix(&id, "]");
  const Halves parts = absl::StrSplit(id, absl::MaxSplits('[', 1));
  if (!IsDigits(parts.first) || has_brackets != absl::StrContains(id, '[') ||
      (!parts.second.empty() && !IsDigits(parts.second)))
    return "";
  return absl::StrCat(parts.first, parts.second.empty() ? "" : "_", parts.second);
}

std::string BracketedJobId(const std::string& id) {
  const Halves parts = absl::StrSplit(id, absl::MaxSplits('_', 1));
  return IsDigits(parts.first) && IsDigits(parts.second)
             ? absl::StrCat(parts.first, "[", parts.second, "]")
             : id;
}

}  // namespace jobglot::batch
