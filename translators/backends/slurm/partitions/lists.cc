#include "translators/backends/slurm/partitions/lists.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/quantity.h"

namespace jobglot::batch::slurm {
namespace {

constexpr size_t kLongestHostName = 255;

// Splits at the commas and spaces that no bracket encloses.
std::vector<absl::string_view> SplitOutside(absl::string_view list, char open, char close) {
  std::vector<absl::string_view> entries;
  bool inside = false;
  size_t start = 0;
  for (size_t i = 0; i <= list.size(); ++i) {
    if (i == list.size() || (!inside && (list[i] == ',' || list[i] == ' '))) {
      if (i > start) entries.push_back(list.substr(start, i - start));
      start = i + 1;
    } else if (list[i] == open || list[i] == close) {
      inside = list[i] == open;
    }
  }
  return entries;
}

bool ParseHostNumber(absl::string_view text, int64_t& number) {
  constexpr size_t kMostDigits = 18;
  return text.size() <= kMostDigits && absl::c_all_of(text, absl::ascii_isdigit) &&
         absl::SimpleAtoi(text, &number);
}

// The numbers of "01-03,7", each as wide as the start of its range.
std::optional<std::vector<std::string>> ExpandRanges(absl::string_view ranges, size_t most) {
  std::vector<std::string> numbers;
  for (const absl::string_view range : absl::StrSplit(ranges, ',')) {
    const size_t dash = range.find('-');
    const absl::string_view low = range.substr(0, dash);
    int64_t first = 0;
    int64_t last = 0;
    if (!ParseHostNumber(low, first) ||
        !ParseHostNumber(dash == absl::string_view::npos ? low : range.substr(dash + 1), last) ||
        last < first || static_cast<size_t>(last - first) >= most - numbers.size()) {
      return std::nullopt;
    }
    for (int64_t number = first; number <= last; ++number) {
      numbers.push_back(absl::StrFormat("%0*d", static_cast<int>(low.size()), number));
    }
  }
  return numbers;
}

std::optional<std::vector<std::string>> ExpandPattern(absl::string_view pattern, size_t most) {
  if (most == 0) return std::nullopt;
  std::vector<std::string> names = {""};
  while (true) {
    const size_t open = pattern.find('[');
    const size_t close = pattern.find(']');
    const absl::string_view text = pattern.substr(0, open);
    if (close < open || names.back().size() + text.size() > kLongestHostName) return std::nullopt;
    for (std::string& name : names) absl::StrAppend(&name, text);
    if (open == absl::string_view::npos) return names;
    if (close == absl::string_view::npos) return std::nullopt;
    const auto numbers =
        ExpandRanges(pattern.substr(open + 1, close - open - 1), most / names.size());
    if (!numbers) return std::nullopt;
    std::vector<std::string> longer;
    longer.reserve(names.size() * numbers->size());
    for (const std::string& name : names) {
      for (const std::string& number : *numbers) longer.push_back(name + number);
    }
    names = std::move(longer);
    pattern.remove_prefix(close + 1);
  }
}

std::optional<int64_t> ParseGresCount(absl::string_view text) {
  constexpr absl::string_view kUnits = "KMGTP";
  const size_t unit =
      text.empty() ? absl::string_view::npos : kUnits.find(absl::ascii_toupper(text.back()));
  const bool has_unit = unit != absl::string_view::npos;
  if (has_unit) text.remove_suffix(1);
  int64_t count = 0;
  if (!ParseHostNumber(text, count)) return std::nullopt;
  return has_unit ? SaturatingMultiply(count, int64_t{1} << (10 * (unit + 1))) : count;
}

}  // namespace

std::optional<std::vector<std::string>> ExpandHosts(absl::string_view list, size_t most) {
  std::vector<std::string> hosts;
  for (const absl::string_view pattern : SplitOutside(list, '[', ']')) {
    auto names = ExpandPattern(pattern, most - hosts.size());
    if (!names) return std::nullopt;
    for (std::string& name : *names) hosts.push_back(std::move(name));
  }
  absl::c_sort(hosts);
  hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
  return hosts;
}

std::optional<std::vector<Gres>> ParseGresList(absl::string_view list) {
  constexpr size_t kMostEntries = 256;
  std::vector<Gres> all;
  if (list == "none") return all;
  for (absl::string_view entry : SplitOutside(list, '(', ')')) {
    entry = absl::StripPrefix(absl::StripPrefix(entry, "gres:"), "gres/");
    std::vector<absl::string_view> parts = absl::StrSplit(entry.substr(0, entry.find('(')), ':');
    std::erase(parts, "no_consume");
    const auto count = parts.size() > 1 ? ParseGresCount(parts.back()) : std::nullopt;
    if (count) parts.pop_back();
    if (parts.empty() || parts.size() > 2 || parts[0].empty() || all.size() == kMostEntries) {
      return std::nullopt;
    }
    all.push_back(
        {std::string(parts[0]), std::string(parts.size() > 1 ? parts[1] : ""), count.value_or(1)});
  }
  return all;
}

}  // namespace jobglot::batch::slurm
