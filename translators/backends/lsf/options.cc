#include "translators/backends/lsf/options.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/values.h"
#include "translators/shell/words.h"

namespace jobglot::batch::lsf {
namespace {

using Text = absl::string_view;
using enum Form;

constexpr ValueRule kTime = {[](Text value) {
                               return absl::c_count(value, ':') <= 2 &&
                                      ParseClock(value.substr(0, value.find('/')), 60);
                             },
                             "minutes or H:M"};
constexpr ValueRule kSlots = {[](Text value) {
                                const std::vector<Text> counts = absl::StrSplit(value, ',');
                                return counts.size() <= 2 && ParseCount(counts.front()) > 0 &&
                                       ParseCount(counts.back()) >= ParseCount(counts.front());
                              },
                              "a number of slots, or the least and the most with a comma between"};
constexpr ValueRule kPositive = {[](Text value) { return ParseCount(value) > 0; },
                                 "a whole number above zero"};
constexpr ValueRule kSize = {
    [](Text value) { return ParseMemory(absl::StripSuffix(value, "!"), 1).has_value(); },
    "a size such as 4000 or 4GB"};
constexpr ValueRule kName = {
    [](Text value) { return !absl::StrContains(value, '[') || ArrayInName(value); },
    "a name, which may end in indices from 1 such as [1-100], [1-9:2,20] or [1-100]%10"};
constexpr ValueRule kRequirement = {
    [](Text value) { return absl::c_count(value, '[') == absl::c_count(value, ']'); },
    "sections in quotes, such as \"span[ptile=4] rusage[mem=4GB]\""};

constexpr v1::Impact kNone = v1::IMPACT_NONE;
constexpr v1::Impact kHandling = v1::IMPACT_HANDLING;
constexpr v1::Impact kPrerequisite = v1::IMPACT_PREREQUISITE;
constexpr v1::Impact kResult = v1::IMPACT_RESULT;

// From the manuals of LSF 10.1 and of volclava.
constexpr auto kRows = std::to_array<Option>({
    {"G Lp P U clusters cwd e eo g m o oo q rcacct sla t"},
    {"C D F O S T X c eptl ext extsched freq jobaff mig network p smt ti v"},
    {"H ar hl r rn rti ul x", kFlag},
    {"K Zs tty", kFlag, kNone},
    {"B N Ne", kFlag, kHandling, kMailHint},
    {"u notify", kValue, kHandling, kMailHint},
    {"I IS ISp ISs IX Ip Is XF", kFlag, kResult, kInteractiveHint},
    {"V h", kFlag, kResult, "with this option, bsub submits nothing; remove it"},
    {"J", kValue, kHandling, "", &kName},
    {"Jd L We k rnc", kValue, kNone},
    {"W", kValue, kHandling, "state the limit without a host", &kTime},
    {"n", kValue, kNone, "the job gets the least number of slots", &kSlots},
    {"nnodes", kValue, kResult, "ask for either nodes or slots", &kPositive},
    {"sp", kValue, kHandling, "", &kPositive},
    {"M", kValue, kNone, "the job's memory is its limit", &kSize},
    {"R", kRepeated, kHandling, "choose the nodes in the target's own terms", &kRequirement},
    {"gpu", kValue, kHandling, "the target decides how GPUs are shared and bound"},
    {"a app alloc_flags cn_cu cn_mem core_isolation csm jsm ln_mem ln_slots step_cgroup", kValue,
     kPrerequisite,
     "the site defines what this gives a job; make sure that the target gives the same"},
    {"b", kValue, kResult, kStartTimeHint},
    {"w", kValue, kResult, kDependencyHint},
    {"Q", kValue, kResult, "list plain exit statuses"},
    {"i is", kValue, kResult, "redirect standard input in the script"},
    {"s wa wt", kValue, kResult, "no signal comes ahead of the time limit; handle SIGTERM instead"},
    {"E Ep datagrp outdir stage", kValue, kResult, "do this in the script"},
    {"data f", kRepeated, kResult, "copy the files in the script"},
    {"datachk", kFlag, kNone},
    {"hostfile jsdl jsdl_strict json pack yaml", kValue, kResult,
     "state the file's options in directives"},
    {"env", kEntries, kPrerequisite, kSubmitterVariableHint},
    {"env.all env.none", kFlag, kNone},
});

}  // namespace

const OptionTable& Options() {
  static constexpr OptionTable kTable = {.rows = kRows, .for_submitter = "K", .joins_values = true};
  return kTable;
}

std::optional<v1::Array> ArrayInName(absl::string_view name) {
  const std::pair<Text, Text> parts =
      absl::StrSplit(name.substr(name.find('[') + 1), absl::MaxSplits(']', 1));
  if (!absl::StrContains(name, '[') || !absl::StrContains(name, ']') ||
      (!parts.second.empty() && parts.second.front() != '%'))
    return std::nullopt;
  std::optional<v1::Array> array =
      ParseArray(absl::StrCat(absl::StrReplaceAll(parts.first, {{" ", ""}}), parts.second));
  const auto starts_at_zero = [](const v1::IndexRange& range) { return range.first() == 0; };
  return array && absl::c_none_of(array->indices(), starts_at_zero) ? array : std::nullopt;
}

std::optional<Memory> ParseMemory(absl::string_view text, int64_t unit) {
  std::pair<Text, Text> parts = absl::StrSplit(text, absl::MaxSplits('/', 1));
  const std::optional<double> count = ConsumeDecimal(parts.first);
  const bool is_bare = parts.first.empty();
  if (!is_bare)
    unit = parts.first.size() == 1 || absl::EqualsIgnoreCase(parts.first.substr(1), "b")
               ? BinaryUnit(parts.first.front())
               : 0;
  const std::optional<int64_t> bytes = count ? BytesOf(*count, unit) : std::nullopt;
  if (!bytes || (!parts.second.empty() && !shell::IsAmong(parts.second, "host task job")))
    return std::nullopt;
  return Memory{*bytes, is_bare, std::string(parts.second)};
}

int64_t MemoryUnitOf(const DialectSite& site, bool is_limit) {
  return BinaryUnit(site.Fact("memory_unit", is_limit ? "KB" : "MB").front());
}

}  // namespace jobglot::batch::lsf
