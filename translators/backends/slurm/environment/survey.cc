#include "translators/backends/slurm/environment/survey.h"

#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "translators/backends/slurm/environment/portability.h"
#include "translators/backends/slurm/environment/script_lines.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"

namespace jobglot::slurm {

ScriptUses SurveyScript(const v1::Job& job, const SurveyTarget& target, Report& report) {
  const v1::Container& first = job.groups(0).containers(0);
  const std::vector<ScriptLine> lines = ScriptLinesOf(first.script());
  if (IsShellScript(first.script())) ReportPortability(job, lines, false, target.site, report);
  const auto names = [&](absl::string_view text) {
    if (first.script().empty()) return Mentions(first, text);
    return absl::c_any_of(lines, [&](auto& line) { return absl::StrContains(line.text, text); });
  };
  const auto runs = [&](absl::string_view command) {
    return absl::c_any_of(lines, [&](auto& line) { return line.Runs(command); });
  };
  ScriptUses uses;
  for (const absl::string_view sign :
       {"srun", "scontrol", "scancel", "squeue", "sbcast", "mpirun", "mpiexec", ".sh", ".bash"}) {
    uses.launcher |= names(sign);
  }
  uses.launcher |= runs("source") || runs(".");
  uses.modules = runs("module") || runs("ml");
  uses.restart_count = names("SLURM_RESTART_COUNT") || names("requeue");
  return uses;
}

}  // namespace jobglot::slurm
