#include "translators/backends/slurm/emulation/shell_wrapper.h"

#include <array>
#include <cstdint>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/emulation/embedded.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/batch/stand_in/log_files.h"
#include "translators/batch/stand_in/wrapper_lines.h"
#include "translators/emulation/settings.h"
#include "translators/shell/blocks.h"

namespace jobglot::batch::slurm {
namespace {

namespace pieces = emulation::embedded;
using emulation::FindSetting;
using emulation::Words;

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

std::string TimesLine(int64_t time_limit) {
  constexpr int64_t kYear = int64_t{365} * 24 * 3600;  // What Slurm takes for no limit.
  return absl::StrCat("SLURM_JOB_START_TIME=$(date +%s) && export SLURM_JOB_START_TIME ",
                      "SLURM_JOB_END_TIME=$((SLURM_JOB_START_TIME + ",
                      time_limit > 0 ? time_limit : kYear, "))\n");
}

}  // namespace

std::string ShellWrapperFor(const Words& settings, const WrapperParts& parts) {
  const auto piece_if = [](bool needed, absl::string_view piece) { return needed ? piece : ""; };
  const std::string logs = LogLines(settings, kPatternLetters);
  const absl::string_view start = logs.empty() ? "exec \"$@\"\n" : kRunAndWait;
  const std::string helper = absl::StrCat(
      UnsetLine(settings), pieces::kJobIdSh,
      piece_if(FindSetting(settings, "SLURM_ARRAY_TASK_MAX=").has_value(), pieces::kArraySh),
      piece_if(FindSetting(settings, "SLURM_GPUS_ON_NODE=").has_value(), pieces::kGpusSh),
      pieces::kVariablesSh, TimesLine(parts.time_limit), piece_if(parts.modules, ModuleLines()),
      logs, parts.first_process ? FirstProcessLines() : start);
  return SettingsLines(settings) + shell::MarkBlock(kManager, helper);
}

}  // namespace jobglot::batch::slurm
