#include "translators/backends/slurm/emulation/shell_wrapper.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "runtime/contract.h"
#include "translators/backends/slurm/emulation/embedded.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::slurm {
namespace {

namespace pieces = emulation::embedded;
using emulation::FindSetting;
using emulation::Words;

constexpr absl::string_view kHelperBlock = "slurm";

struct PatternLetter {
  char letter;
  // Shell, for use between double quotes.
  absl::string_view value;
  bool is_number = true;
};

constexpr auto kPatternLetters = std::to_array<PatternLetter>({
    {'j', "${SLURM_JOB_ID}"},
    {'J', "${SLURM_JOB_ID}"},
    {'A', "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}"},
    {'a', "${SLURM_ARRAY_TASK_ID:-4294967294}"},
    {'b', "$((${SLURM_ARRAY_TASK_ID:-4294967294} % 10))"},
    {'n', "0"},
    {'t', "0"},
    {'s', "batch", false},
    {'x', "${SLURM_JOB_NAME}", false},
    {'u', "${SLURM_JOB_USER}", false},
    {'N', "${SLURMD_NODENAME%%.*}", false},
    {'%', "%", false},
});

// Consumes a sign of sbatch's file name patterns, such as "%3a", and gives its value as shell.
std::optional<std::string> ConsumePatternSign(absl::string_view& pattern) {
  constexpr int kWidest = 10;
  const size_t end = pattern.find_first_not_of("0123456789", 1);
  if (pattern.front() != '%' || end == absl::string_view::npos) return std::nullopt;
  const auto* known = absl::c_find_if(
      kPatternLetters, [&](const PatternLetter& each) { return each.letter == pattern[end]; });
  if (known == kPatternLetters.end()) return std::nullopt;
  int width = 0;
  const bool padded = known->is_number && absl::SimpleAtoi(pattern.substr(1, end - 1), &width);
  pattern.remove_prefix(end + 1);
  if (!padded) return std::string(known->value);
  return absl::StrCat("$(printf %0", std::min(width, kWidest), "d \"", known->value, "\")");
}

// A shell word for the file that the pattern names. A backslash anywhere turns all signs off.
std::string FileWordOf(absl::string_view pattern) {
  const bool literal = absl::StrContains(pattern, '\\');
  std::string word = "\"";
  while (!pattern.empty()) {
    if (const auto value = literal ? std::nullopt : ConsumePatternSign(pattern)) {
      word += *value;
      continue;
    }
    if (pattern.front() != '\\') word += shell::EscapeInDoubleQuotes(pattern.substr(0, 1));
    pattern.remove_prefix(1);
  }
  return word + '"';
}

std::string LogLines(const Words& settings) {
  const auto output = FindSetting(settings, contract::kOutputOption);
  const auto error = FindSetting(settings, contract::kErrorOption);
  if (!output && !error) return "";
  // Of tee's options, -i leaves it to empty the file, as it does by default.
  const char* flag = FindSetting(settings, contract::kAppendOption) ? " -a" : " -i";
  std::string lines(pieces::kCopyToSh);
  const bool apart = error && error != output;
  if (apart) {
    absl::StrAppend(&lines, "copy_to ", FileWordOf(*error), flag, " >&2 && exec 2>\"$_pipe\"\n");
  }
  if (output) {
    absl::StrAppend(&lines, "copy_to ", FileWordOf(*output), flag, " && exec >\"$_pipe\"",
                    apart ? "\n" : " 2>&1\n");
  }
  return lines;
}

std::string TimesLine(int64_t time_limit) {
  constexpr int64_t kYear = int64_t{365} * 24 * 3600;  // What Slurm takes for no limit.
  return absl::StrCat("SLURM_JOB_START_TIME=$(date +%s) && export SLURM_JOB_START_TIME ",
                      "SLURM_JOB_END_TIME=$((SLURM_JOB_START_TIME + ",
                      time_limit > 0 ? time_limit : kYear, "))\n");
}

std::string UnsetLine(const Words& settings) {
  std::string names;
  std::string starts;
  for (absl::string_view word : settings) {
    if (!absl::ConsumePrefix(&word, contract::kUnsetOption)) continue;
    if (absl::ConsumeSuffix(&word, "*")) {
      absl::StrAppend(&starts, " -e '^", word, "[A-Z0-9_]*'");
    } else {
      absl::StrAppend(&names, " ", word);
    }
  }
  if (!starts.empty()) absl::StrAppend(&names, " $(env | grep -o", starts, ")");
  return names.empty() ? "" : absl::StrCat("unset _none", names, "\n");
}

// Options stand behind ":", which does nothing with them. They are there to be read back.
std::string SettingsLines(const Words& settings) {
  Words variables;
  Words options;
  for (const std::string& word : settings) {
    if (absl::StartsWith(word, contract::kUnsetOption)) continue;
    (absl::StartsWith(word, "--") ? options : variables).push_back(word);
  }
  return emulation::FormatSettings(variables, "export ") + emulation::FormatSettings(options, ": ");
}

}  // namespace

std::string ShellWrapperFor(const Words& settings, const WrapperParts& parts) {
  const auto piece_if = [](bool needed, absl::string_view piece) { return needed ? piece : ""; };
  const std::string helper = absl::StrCat(
      UnsetLine(settings), pieces::kJobIdSh,
      piece_if(FindSetting(settings, "SLURM_ARRAY_TASK_MAX=").has_value(), pieces::kArraySh),
      piece_if(FindSetting(settings, "SLURM_GPUS_ON_NODE=").has_value(), pieces::kGpusSh),
      pieces::kVariablesSh, TimesLine(parts.time_limit),
      piece_if(parts.modules, pieces::kModulesSh), LogLines(settings),
      parts.first_process ? pieces::kSignalsSh : "exec \"$@\"\n");
  return SettingsLines(settings) + shell::MarkBlock(kHelperBlock, helper);
}

bool LooksLikeShellWrapper(absl::string_view wrapper) {
  return shell::HasMark(wrapper, kHelperBlock);
}

std::optional<Words> SettingsInWrapper(absl::string_view wrapper) {
  const std::vector<shell::Block> blocks = shell::FindBlocks(wrapper);
  const std::optional<std::string> code = shell::CodeOutsideBlocks(wrapper);
  if (blocks.empty() || blocks.back().name != kHelperBlock || !code ||
      *code != shell::CodeOutsideBlocks(
                   wrapper.substr(0, blocks.back().whole.data() - wrapper.data()))) {
    return std::nullopt;
  }
  // The code must be these words and nothing that a shell would act on besides.
  Words settings;
  std::string again;
  bool exports = false;
  for (std::string& word : emulation::ParseSettings(*code).value_or(Words())) {
    if (word == "export" || word == ":") {
      exports = word == "export";
      absl::StrAppend(&again, again.empty() ? "" : "\n", word);
      continue;
    }
    if (exports == absl::StartsWith(word, "--")) return std::nullopt;
    absl::StrAppend(&again, absl::StripSuffix(emulation::FormatSettings({word}, " "), "\n"));
    settings.push_back(std::move(word));
  }
  return again + "\n" == *code ? std::optional(std::move(settings)) : std::nullopt;
}

}  // namespace jobglot::slurm
