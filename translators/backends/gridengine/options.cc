#include "translators/backends/gridengine/options.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/values.h"
#include "translators/core/codes.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::gridengine {
namespace {

using Text = absl::string_view;
using enum Form;

// qsub leaves the value of a resource to the server. One that another script fills in, or that only
// a later Grid Engine takes, is therefore kept as it is.
bool IsLeftToServer(Text value) {
  return absl::StrContains(value, '$') || absl::EqualsIgnoreCase(value, "infinity");
}

constexpr ValueRule kTime = {[](Text value) {
                               return ParseTime(value) || IsLeftToServer(value) ||
                                      (absl::c_count(value, ':') == 3 && ParseClock(value, 1));
                             },
                             "seconds or H:M:S, such as 90, 0:1:30 or ::90"};
constexpr ValueRule kSize = {[](Text value) { return ParseSize(value) || IsLeftToServer(value); },
                             "a size with one letter for its unit, such as 512M or 4G"};
constexpr ValueRule kTasks = {[](Text value) { return ParseTasks(value).has_value(); },
                              "one range that starts at 1 or later, such as 1-100 or 2-100:2"};
constexpr ValueRule kEnvironment = {
    [](Text value) { return LeastSlots(value.substr(value.find(' ') + 1)).has_value(); },
    "a parallel environment and a number of slots, such as smp 4 or mpi 8-32"};
constexpr ValueRule kName = {
    [](Text value) { return !value.empty() && value.find_first_of("/:@\\*?") == Text::npos; },
    "a name without any of / : @ \\ * ?"};
constexpr ValueRule kMailPoints = {
    [](Text value) { return value.find_first_not_of("abens,") == Text::npos; },
    "n, or letters out of a, b, e and s"};
constexpr ValueRule kPriority = {[](Text value) {
                                   int priority = 0;
                                   return absl::SimpleAtoi(value, &priority) && priority >= -1023 &&
                                          priority <= 1024;
                                 },
                                 "a number from -1023 to 1024"};

constexpr v1::Impact kNone = v1::IMPACT_NONE;
constexpr v1::Impact kHandling = v1::IMPACT_HANDLING;
constexpr v1::Impact kResult = v1::IMPACT_RESULT;

// From the manuals of Son of Grid Engine 8.1 and of Altair Grid Engine.
constexpr auto kRows = std::to_array<Option>({
    {"A P ar ckpt dl e jc js masterl masterq mbind o ot par petask rdi rou si tcon umask wd xd xdv "
     "xd_run_as_image_user"},
    {"V cwd h notify", kFlag},
    {"clear hard terse verbose", kFlag, kNone},
    {"help verify", kFlag, kResult, "with this option, qsub submits nothing; remove it"},
    {"S c w", kValue, kNone},
    {"R he now pty shell sync", kValue, kNone, "", &kYesOrNoLetter},
    {"b j r", kValue, kNone, "", &kYesOrNoLetter},
    {"N", kValue, kHandling, "", &kName},
    {"p", kValue, kHandling, "", &kPriority},
    {"q", kList},
    {"ac dc sc", kList, kHandling,
     "the site gives these their meaning; set the target's counterpart"},
    {"M", kList, kHandling, kMailHint},
    {"m", kRepeated, kHandling, kMailHint, &kMailPoints},
    {"t", kValue, kResult, "end the range at 1 or later", &kTasks},
    {"tc", kValue, kNone, "", &kWholeNumber},
    {"pe", kTwoWords, kNone, "", &kEnvironment},
    // The name of the parallel environment, whose slots the job's fields state.
    {"environment", kInternal, kNone},
    {"binding", kOneOrTwoWords, kNone},
    {"soft", kSoftRequests, kHandling,
     "the target takes no wishes; ask for it firmly, or leave it out"},
    {"hold_jid hold_jid_ad", kList, kResult, kDependencyHint},
    {"a", kValue, kResult, kStartTimeHint},
    {"i", kValue, kResult, "redirect standard input in the script"},
    {"C", kValue, kResult, "start the directives with #$"},
    {"@ jsv", kValue, kResult, "state the options in directives"},
    {"v", kEntries, v1::IMPACT_PREREQUISITE, kSubmitterVariableHint},
    {"l", kEntries, v1::IMPACT_PREREQUISITE,
     "this is a resource of the site; map it under gridengine.gres in its profile, or ask for the "
     "target's counterpart"},
    {"l.h_cpu l.h_rt l.s_cpu l.s_rt", kValue, kHandling, "only h_rt limits the job", &kTime},
    {"l.h_data l.h_rss l.h_vmem l.m_mem_free l.mem_free l.mf l.s_vmem l.vf l.virtual_free", kValue,
     kNone, "the job's memory is the largest of its requests", &kSize},
    {"l.mem l.mem_req l.mem_token l.memory l.ram l.ram_free l.rmem l.tmem l.vmem", kValue, kNone,
     "the job's memory is the largest of its requests"},
    {"l.h_core l.h_fsize l.h_stack l.s_core l.s_data l.s_fsize l.s_rss l.s_stack", kValue,
     kHandling, "set the limit with ulimit in the script", &kSize},
    {"l.a l.arch l.h l.hostname l.q l.qname", kValue, kHandling,
     "choose the nodes in the target's own terms"},
});

}  // namespace

const OptionTable& Options() {
  static constexpr OptionTable kTable = {.rows = kRows, .for_submitter = "sync terse verbose w"};
  return kTable;
}

std::vector<std::string> SplitDirective(absl::string_view text, const Place& place,
                                        Report& report) {
  // A comment starts even inside quotes, and a word with a quote takes the rest of the line.
  text = absl::StripAsciiWhitespace(text.substr(0, text.find('#')));
  const size_t quote = text.find_first_of("\"'");
  const size_t last = quote == Text::npos ? text.size() : text.find_last_of(" \t", quote) + 1;
  std::vector<std::string> words =
      absl::StrSplit(text.substr(0, last), absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (quote == Text::npos) return words;
  const Text after = text.substr(text.find_last_of("\"'"));
  if (absl::StrContains(after, " -")) {
    report.AddAt(Code::kSuspiciousValue, place,
                 "qsub takes all that follows a quoted value as a part of it",
                 "put the further options on a line of their own");
  }
  words.push_back(absl::StrReplaceAll(text.substr(last), {{"\"", ""}, {"'", ""}}));
  return words;
}

std::optional<std::string> QuoteValue(absl::string_view value) {
  if (value.empty() || value.find_first_of("#\"'") != Text::npos) return std::nullopt;
  return value.find_first_of(" \t") == Text::npos ? std::string(value)
                                                  : absl::StrCat("\"", value, "\"");
}

std::optional<int64_t> ParseTime(absl::string_view text) {
  const auto colons = absl::c_count(text, ':');
  return colons == 0 || colons == 2 ? ParseClock(text, 1) : std::nullopt;
}

int64_t UnitOf(absl::string_view letter) {
  if (letter.empty()) return 1;
  if (letter.size() > 1 || !absl::StrContains("kmgtKMGT", letter)) return 0;
  return absl::ascii_isupper(letter[0])
             ? BinaryUnit(letter[0])
             : ParseUnits(letter == "k" ? "1k" : "1" + absl::AsciiStrToUpper(letter))->value;
}

std::optional<int64_t> ParseSize(absl::string_view text) {
  const std::optional<double> count = ConsumeDecimal(text);
  return count ? BytesOf(*count, UnitOf(text)) : std::nullopt;
}

std::optional<v1::Array> ParseTasks(absl::string_view text) {
  const std::pair<Text, Text> stepped = absl::StrSplit(text, absl::MaxSplits(':', 1));
  const std::pair<Text, Text> ends = absl::StrSplit(stepped.first, absl::MaxSplits('-', 1));
  if (ParseCount(ends.first) < 1 || text.find_first_of("%[,") != Text::npos) return std::nullopt;
  const bool falls = ParseCount(ends.second) && ParseCount(ends.second) < ParseCount(ends.first);
  return ParseArray(
      falls ? absl::StrCat(ends.second, "-", ends.first, text.substr(stepped.first.size()))
            : std::string(text));
}

std::optional<int32_t> LeastSlots(absl::string_view range) {
  std::optional<int32_t> least;
  for (const Text part : absl::StrSplit(range, ',')) {
    const std::pair<Text, Text> ends = absl::StrSplit(part, absl::MaxSplits('-', 1));
    const std::optional<int32_t> first =
        ends.first.empty() && !ends.second.empty() ? 1 : ParseCount(ends.first);
    if (first < 1 || (!ends.second.empty() && !ParseCount(ends.second))) return std::nullopt;
    least = std::min(least.value_or(*first), *first);
  }
  return least;
}

}  // namespace jobglot::batch::gridengine
