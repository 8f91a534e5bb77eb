#include "translators/backends/slurm/syntax/value_rules.h"

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/values.h"

namespace jobglot::batch::slurm::rule {
namespace {

using Text = absl::string_view;
using Choices = std::initializer_list<Text>;

bool IsOneOf(Text value, Choices choices) {
  return absl::c_any_of(choices,
                        [&](Text choice) { return absl::EqualsIgnoreCase(value, choice); });
}

bool StartsOneOf(Text value, Choices choices) {
  return absl::c_any_of(choices,
                        [&](Text choice) { return absl::StartsWithIgnoreCase(choice, value); });
}

std::vector<Text> PartsOf(Text value, Text separators) {
  return absl::StrSplit(value, absl::ByAnyChar(separators), absl::SkipEmpty());
}

bool IsListOf(Text value, Choices choices) {
  return !value.empty() &&
         absl::c_all_of(PartsOf(value, ","), [&](Text part) { return IsOneOf(part, choices); });
}

bool IsCount(Text value) { return ParseCount(value).has_value(); }
bool IsPositive(Text value) { return ParseCount(value).value_or(0) > 0; }

// Only the words are checked: whether a date is still to come depends on the day of submission.
bool IsDate(Text value) {
  return !value.empty() && absl::c_all_of(PartsOf(value, "0123456789-+:/. "), [](Text word) {
    return StartsOneOf(
        word, {"today", "tomorrow", "midnight", "elevenses", "noon", "fika", "teatime", "now", "am",
               "pm", "uts", "z", "seconds", "minutes", "hours", "days", "weeks"});
  });
}

bool IsDistribution(Text value) {
  return absl::c_all_of(PartsOf(value, ":,="), [](Text word) {
    return IsCount(word) || StartsOneOf(word, {"*", "block", "cyclic", "fcyclic", "arbitrary",
                                               "hostfile", "plane", "pack", "nopack"});
  });
}

bool IsGpus(Text value) {
  return absl::c_all_of(PartsOf(value, ","), [](Text entry) {
    const Text count = entry.substr(entry.rfind(':') + 1);
    return count.empty() || count.find_first_not_of("0123456789.-") != Text::npos || IsCount(count);
  });
}

// sbatch skips the events that it does not know, as long as it knows one.
bool IsMailType(Text value) {
  return absl::c_any_of(PartsOf(value, ","), [](Text event) {
    return IsOneOf(
        event, {"none", "begin", "end", "fail", "requeue", "all", "invalid_depend", "stage_out",
                "time_limit", "time_limit_90", "time_limit_80", "time_limit_50", "array_tasks"});
  });
}

bool IsNodes(Text value) {
  if (value.find_first_of(",:") == Text::npos) return ParseNodeRange(value).has_value();
  return absl::ascii_isdigit(value.front()) && absl::c_all_of(PartsOf(value, ",-:"), IsCount);
}

bool IsSignal(Text value) {
  constexpr int kLargest = 0xffff;
  value.remove_prefix(std::min(value.find_first_not_of("RrBb"), value.size()));
  const std::pair<Text, Text> parts =
      absl::StrSplit(absl::StripPrefix(value, ":"), absl::MaxSplits('@', 1));
  if (!parts.second.empty() && ParseCount(parts.second).value_or(kLargest + 1) > kLargest) {
    return false;
  }
  const Text name = parts.first.substr(absl::StartsWithIgnoreCase(parts.first, "sig") ? 3 : 0);
  return IsPositive(parts.first) ||
         IsOneOf(name, {"hup", "int", "quit", "abrt", "kill", "alrm", "term", "chld", "usr1",
                        "usr2", "pipe", "urg", "cont", "stop", "tstp", "ttin", "ttou", "xcpu"});
}

}  // namespace

constexpr ValueRule kArray = {
    [](Text value) { return value.empty() || ParseArray(value).has_value(); },
    "indices up to 4000000, such as 0-15, 1,3,7 or 0-99:2%10"};
constexpr ValueRule kCount = {IsCount, "a whole number"};
constexpr ValueRule kDate = {IsDate, "a time such as 16:00, now+1hour or 2030-01-20T12:34:00"};
constexpr ValueRule kDistribution = {IsDistribution, "block, cyclic, arbitrary or plane=SIZE"};
constexpr ValueRule kDuration = {
    [](Text value) { return ParseSeconds(value).has_value(); },
    "minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S, of less than 68 years"};
constexpr ValueRule kExclusive = {
    [](Text value) {
      return IsOneOf(value, {"exclusive", "allocation", "oversubscribe", "user", "mcs", "topo"});
    },
    "no value, or user, mcs or topo"};
constexpr ValueRule kGpus = {IsGpus, "a whole number for each count"};
constexpr ValueRule kGresFlags = {
    [](Text value) {
      return IsListOf(value, {"disable-binding", "enforce-binding", "multiple-tasks-per-sharing",
                              "one-task-per-sharing"});
    },
    "enforce-binding, disable-binding, one-task-per-sharing or multiple-tasks-per-sharing"};
constexpr ValueRule kHint = {
    [](Text value) {
      return IsListOf(value, {"compute_bound", "memory_bound", "multithread", "nomultithread"});
    },
    "compute_bound, memory_bound, multithread or nomultithread"};
constexpr ValueRule kMailType = {IsMailType, "events such as BEGIN, END, FAIL, ALL or NONE"};
constexpr ValueRule kNodes = {IsNodes, "a whole number, or a rising range such as 2-4"};
constexpr ValueRule kNoKill = {[](Text value) {
                                 return IsOneOf(value, {"set", "off", "no"});
                               },
                               "no value, or off"};
constexpr ValueRule kOpenMode = {[](Text value) {
                                   return IsOneOf(value.substr(0, 1), {"a", "t"});
                                 },
                                 "append or truncate"};
constexpr ValueRule kPositive = {IsPositive, "a whole number above zero"};
constexpr ValueRule kPriority = {[](Text value) { return !absl::StartsWith(value, "-"); },
                                 "a number that is not negative, or TOP"};
constexpr ValueRule kRequeue = {[](Text value) {
                                  return IsOneOf(value, {"", "expedite"});
                                },
                                "no value, or expedite"};
constexpr ValueRule kSignal = {IsSignal, "[B:]SIGNAL[@SECONDS], such as B:USR1@120"};
constexpr ValueRule kSize = {[](Text value) { return ParseMegabytes(value).has_value(); },
                             "a whole number with K, M, G or T, such as 1536M for 1.5G"};
constexpr ValueRule kSwitches = {
    [](Text value) { return IsPositive(value.substr(0, value.find('@'))); }, "COUNT[@TIME]"};
constexpr ValueRule kYesOrNo = {[](Text value) {
                                  return IsOneOf(value, {"yes", "no"});
                                },
                                "yes or no"};
constexpr ValueRule kZeroOrOne = {[](Text value) { return ParseCount(value).value_or(2) < 2; },
                                  "0 or 1"};

}  // namespace jobglot::batch::slurm::rule
