#include "translators/backends/pbs/backend.h"

#include <array>
#include <optional>
#include <string>

#include "absl/types/span.h"
#include "translators/backends/pbs/embedded.h"
#include "translators/backends/pbs/options.h"
#include "translators/backends/pbs/reader.h"
#include "translators/backends/pbs/run_time.h"
#include "translators/backends/pbs/writer.h"
#include "translators/batch/backend.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/backend.h"
#include "translators/shell/quoting.h"

namespace jobglot::batch::pbs {
namespace {

namespace scripts = jobglot::pbs::embedded;

constexpr auto kSiteKeys = std::to_array<SiteKey>({{"flavor", "pro torque"}});
constexpr auto kLaunchers = std::to_array<StandInCommand>(
    {{"pbsdsh", scripts::kPbsdshSh}, {"pbs_tmrsh", scripts::kPbsTmrshSh}});

// After "--" come a program and its arguments.
std::optional<std::string> CommandIn(const Directives& /*options*/,
                                     absl::Span<const std::string> words) {
  if (words.front() != "--") return std::nullopt;
  return shell::QuoteWords(words.subspan(1));
}

}  // namespace

Backend NewBackend() {
  static const auto* const kDialect = new Dialect{
      .name = kManager,
      .title = "PBS",
      .description = "A batch script for the qsub of PBS Professional, OpenPBS or Torque",
      .file_extension = ".pbs",
      .header = {.submit_command = "qsub",
                 .prefix = "#PBS",
                 .allows_indentation = true,
                 .continues_lines = true,
                 .skips_colon_lines = true},
      .options = Options(),
      .command_in = CommandIn,
      .bindings = {.name = "N",
                   .queue = "q",
                   .account = "A",
                   .hold = "h",
                   .priority = "p",
                   .directory = "d",
                   .variables = "v",
                   .export_all = "V",
                   .generated = "j v"},
      .name_characters = "-_+.",
      .site_keys = kSiteKeys,
      .reads_group_natives = true,
      .read = ReadOptions,
      .takes_array = TakesArray,
      .write = WriteOptions,
      .start = {.nodes = {.job_id = "${PBS_JOBID%%[!0-9]*}",
                          .array_index = "${PBS_ARRAY_INDEX:-${PBS_ARRAYID:-1}}",
                          .restart_count = "0",
                          .submit_folder = "$PBS_O_WORKDIR",
                          .hosts = R"(uniq "$PBS_NODEFILE")",
                          .task_hosts = R"(cat "$PBS_NODEFILE")",
                          .remote_shell = scripts::kRemoteShellSh},
                .lines = "unset OMP_NUM_THREADS && export JOBGLOT_BATCH_LOG=/proc/$$/fd/1 && cd "
                         "\"$PBS_O_WORKDIR\" || exit\n",
                .cancel = R"(qdel "${PBS_ARRAY_ID:-$PBS_JOBID}")",
                .reserved_prefixes = "PBS_"},
      .environment = {
          .options = &Options(),
          .carried_options = "S j w l.ompthreads W.umask",
          .variables_option = "v",
          .prepare = PrepareRunTime,
          .launchers = kLaunchers,
          .mpi_components = "tm,pbs",
          .survey = {.title = "PBS",
                     .cluster_commands = "qsub qstat qdel qalter qhold qrls qsig qselect qrerun "
                                         "qmgr pbsnodes pbs_attach pbs_release_nodes",
                     .variable_prefixes = "PBS_",
                     .submit_command = "qsub",
                     .export_option = "-v ",
                     .gpu_option = "ngpus in select, or gpus in nodes",
                     .submit_folder_variable = "PBS_O_WORKDIR"}}};
  return ScriptBackendOf(*kDialect);
}

}  // namespace jobglot::batch::pbs
