#include "translators/backends/pbs/options.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/values.h"
#include "translators/shell/words.h"

namespace jobglot::batch::pbs {
namespace {

using Text = absl::string_view;
using enum Form;

constexpr ValueRule kTime = {[](Text value) { return ParseClock(value, 1).has_value(); },
                             "seconds, M:S or H:M:S"};
constexpr ValueRule kSize = {[](Text value) { return ParseSize(value).has_value(); },
                             "a size such as 512mb or 16gb"};
constexpr ValueRule kSelect = {
    [](Text value) { return ParseChunks(value, true).has_value(); },
    "chunks such as 2:ncpus=8:mpiprocs=2:mem=16gb, with \"+\" between different ones"};
constexpr ValueRule kNodes = {[](Text value) { return ParseChunks(value, false).has_value(); },
                              "nodes such as 2:ppn=8:gpus=1, with \"+\" between different ones"};
constexpr ValueRule kRange = {[](Text value) {
                                const std::optional<v1::Array> array = ParseArray(value);
                                return array && array->indices_size() == 1 &&
                                       array->indices(0).last() > array->indices(0).first();
                              },
                              "one rising range, such as 1-100, 0-98:2 or 1-100%10"};
constexpr ValueRule kIndices = {[](Text value) { return ParseArray(value).has_value(); },
                                "indices such as 1-100 or 1,5-9%3"};
constexpr ValueRule kJoin = {[](Text value) { return shell::IsAmong(value, "oe eo n"); },
                             "oe, eo or n"};
constexpr ValueRule kMailPoints = {
    [](Text value) { return !value.empty() && value.find_first_not_of("abefjnp") == Text::npos; },
    "n, or letters out of a, b and e"};
constexpr ValueRule kPriority = {[](Text value) {
                                   int priority = 0;
                                   return absl::SimpleAtoi(value, &priority) && priority >= -1024 &&
                                          priority <= 1023;
                                 },
                                 "a number from -1024 to 1023"};
constexpr ValueRule kMask = {
    [](Text value) { return !value.empty() && value.find_first_not_of("01234567") == Text::npos; },
    "octal digits, such as 022"};

constexpr v1::Impact kNone = v1::IMPACT_NONE;
constexpr v1::Impact kHandling = v1::IMPACT_HANDLING;
constexpr v1::Impact kResult = v1::IMPACT_RESULT;
constexpr Text kResourceHint = "ask for the job's size with select or nodes alone";

// From qsub's manuals and option strings in OpenPBS and Torque.
constexpr auto kRows = std::to_array<Option>({
    {"A N P d e o q"},
    {"V h n", kFlag},
    {"f z E", kFlag, kNone},
    {"I X x", kFlag, kResult, kInteractiveHint},
    {"J", kValue, kResult, "", &kRange},
    {"t", kValue, kResult, "", &kIndices},
    {"K R S b c k w", kValue, kNone},
    {"j", kValue, kNone, "", &kJoin},
    {"r", kValue, kHandling, "", &kYesOrNoLetter},
    {"p", kValue, kHandling, "", &kPriority},
    {"M", kValue, kHandling, kMailHint},
    {"m", kValue, kHandling, kMailHint, &kMailPoints},
    {"a", kValue, kResult, kStartTimeHint},
    {"u", kValue, kResult, "submit the job as that user"},
    {"C", kValue, kResult, "start the directives with #PBS"},
    {"D T i", kValue, kResult, "do this in the script"},
    {"F", kValue, kResult, "give the arguments as plain words"},
    {"L", kValue, kResult, kResourceHint},
    {"v", kEntries, v1::IMPACT_PREREQUISITE, kSubmitterVariableHint},
    {"l", kAssignments, kHandling,
     "this is a resource of the site; map it under pbs.gres in its profile, or ask for the "
     "target's counterpart"},
    {"l.select", kValue, kResult, kResourceHint, &kSelect},
    {"l.nodes", kValue, kResult, kResourceHint, &kNodes},
    {"l.ncpus l.ngpus l.ompthreads l.procs", kValue, kHandling, kResourceHint, &kWholeNumber},
    {"l.mpiprocs l.mppdepth l.mppnppn l.mppwidth l.nodect l.ppn l.size l.tpn", kValue, kResult,
     kResourceHint},
    {"l.mem l.pmem l.pvmem l.vmem", kValue, kNone,
     "the job's memory is what its other request says", &kSize},
    {"l.file", kValue, kHandling, "state the local disk under resources.disk", &kSize},
    {"l.cput l.max_walltime l.min_walltime l.pcput l.soft_walltime l.walltime", kValue, kHandling,
     "only walltime limits the job", &kTime},
    {"l.gres l.software", kValue, v1::IMPACT_PREREQUISITE,
     "nothing counts this resource; ask for the target's counterpart"},
    {"W", kAssignments},
    {"W.block", kValue, kNone},
    {"W.depend", kValue, kResult, kDependencyHint},
    {"W.interactive", kValue, kResult, kInteractiveHint},
    {"W.max_run_subjobs", kValue, kHandling, "", &kWholeNumber},
    {"W.sandbox W.stagein W.stageout", kValue, kResult, "copy the files in the script"},
    {"W.umask", kValue, kNone, "", &kMask},
});

// Whether the value suits a resource that becomes a field.
bool IsValid(Text name, const std::optional<std::string>& value) {
  if (shell::IsAmong(name, "ncpus mpiprocs ompthreads ngpus ppn gpus"))
    return ParseCount(value.value_or("")).has_value();
  return !name.empty() && (name != "mem" || ParseSize(value.value_or("")));
}

}  // namespace

const OptionTable& Options() {
  static constexpr OptionTable kTable = {
      .rows = kRows, .for_submitter = "f z", .joins_values = true};
  return kTable;
}

std::optional<int64_t> ParseSize(absl::string_view text) {
  constexpr int64_t kWordBytes = 8;
  const std::optional<double> count = ConsumeDecimal(text);
  const int64_t unit = text.empty() ? 0 : BinaryUnit(text.front());
  const std::string rest = absl::AsciiStrToLower(text.substr(unit > 0 ? 1 : 0));
  if (!count || !(rest.empty() || rest == "b" || rest == "w")) return std::nullopt;
  return BytesOf(*count, std::max<int64_t>(unit, 1) * (rest == "w" ? kWordBytes : 1));
}

std::string FormatSize(int64_t bytes) {
  const auto [count, letter] = InLargestUnit(bytes);
  return absl::StrCat(count, letter == 0 ? "" : std::string(1, letter), "b");
}

std::optional<std::vector<Chunk>> ParseChunks(absl::string_view text, bool is_select) {
  std::vector<Chunk> chunks;
  for (const Text part : absl::StrSplit(text, '+')) {
    Chunk& chunk = chunks.emplace_back();
    std::vector<Text> words = absl::StrSplit(part, ':');
    if (IsDigits(words.front())) {
      chunk.count = ParseCount(words.front()).value_or(0);
      words.erase(words.begin());
    } else if (!is_select && !words.front().empty() && !absl::StrContains(words.front(), '=')) {
      chunk.resources.emplace_back("host", words.front());
      words.erase(words.begin());
    }
    for (const Text word : words) {
      const size_t equals = word.find('=');
      auto& [name, value] = chunk.resources.emplace_back(word.substr(0, equals), std::nullopt);
      if (equals != Text::npos) value = std::string(word.substr(equals + 1));
      if (!IsValid(name, value) || (is_select && !value)) return std::nullopt;
    }
    if (chunk.count == 0 || std::ssize(chunks) > kMostGroups) return std::nullopt;
  }
  return chunks;
}

}  // namespace jobglot::batch::pbs
