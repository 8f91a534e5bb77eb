#include "translators/backends/gridengine/backend.h"

#include <array>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "translators/backends/gridengine/embedded.h"
#include "translators/backends/gridengine/options.h"
#include "translators/backends/gridengine/reader.h"
#include "translators/backends/gridengine/run_time.h"
#include "translators/backends/gridengine/status.h"
#include "translators/backends/gridengine/writer.h"
#include "translators/batch/backend.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/backend.h"
#include "translators/shell/quoting.h"

namespace jobglot::batch::gridengine {
namespace {

constexpr auto kSiteKeys = std::to_array<SiteKey>({{"parallel_environment"},
                                                   {"multi_node_environment"},
                                                   {"memory_resource"},
                                                   {"memory_per", "slot job"},
                                                   {"gpu_resource"},
                                                   {"gpus_per", "slot job"},
                                                   {"shell", "bash sh csh tcsh ksh zsh"}});
constexpr auto kLaunchers =
    std::to_array<StandInCommand>({{"qrsh", jobglot::gridengine::embedded::kQrshSh}});

// With "-b y", the words are a command for a shell.
std::optional<std::string> CommandIn(const Directives& options,
                                     absl::Span<const std::string> words) {
  if (!IsYes(options.ValueOf("b"))) return std::nullopt;
  return absl::StartsWithIgnoreCase(options.ValueOf("shell"), "n") ? shell::QuoteWords(words)
                                                                   : absl::StrJoin(words, " ");
}

}  // namespace

Backend NewBackend() {
  static const auto* const kDialect = new Dialect{
      .name = kManager,
      .title = "Grid Engine",
      .description = "A batch script for Grid Engine's qsub",
      .file_extension = ".qsub",
      .header = {.submit_command = "qsub", .prefix = "#$", .reads_whole_file = true},
      .options = Options(),
      .split_words = SplitDirective,
      .quote = QuoteValue,
      .command_in = CommandIn,
      .takes_arguments = true,
      .bindings = {.name = "N",
                   .queue = "q",
                   .account = "P",
                   .hold = "h",
                   .priority = "p",
                   .directory = "wd",
                   .variables = "v",
                   .export_all = "V",
                   .reset = "clear",
                   .generated = "S environment j v"},
      .name_characters = "-_+.",
      .site_keys = kSiteKeys,
      .read = ReadOptions,
      .takes_array = TakesArray,
      .write = WriteOptions,
      .start =
          {.nodes =
               {.job_id = "$JOB_ID",
                .array_index = "$SGE_TASK_ID",
                .restart_count = "$RESTARTED",
                .submit_folder = "$SGE_O_WORKDIR",
                .hosts = R"(cut -d' ' -f1 "$PE_HOSTFILE")",
                .task_hosts = R"(awk '{ for (i = 0; i < $2; i++) print $1 }' "$PE_HOSTFILE")",
                .remote_shell =
                    R"sh(exec qrsh -inherit -V "$1" "cd $(printf %q "$PWD") && exec $(printf '%q ' "${@:2}")")sh"
                    "\n",
                .requeue = R"(kill -s URG "${JOBGLOT_GUARD#*.}" && exit 99)"},
           .guard = jobglot::gridengine::embedded::kGuardSh,
           .cancel = R"(qdel "$JOB_ID")",
           .reserved_prefixes = "SGE_ JOB_ID",
           .shell_option = "S",
           .shows_variables = true},
      .environment = {
          .options = &Options(),
          .carried_options = "S environment i j notify pe l.h_rt l.s_rt",
          .variables_option = "v",
          .prepare = PrepareRunTime,
          .launchers = kLaunchers,
          .mpi_components = "gridengine",
          .survey = {
              .title = "Grid Engine",
              .cluster_commands =
                  "qsub qstat qdel qalter qacct qhost qconf qmod qhold qrls qresub qlogin qmake",
              .variable_prefixes = "SGE_ PE_ JOB_SCRIPT",
              .submit_command = "qsub",
              .export_option = "-v ",
              .gpu_option = "-l gpu=COUNT",
              .submit_folder_variable = "SGE_O_WORKDIR"}}};
  Backend backend = ScriptBackendOf(*kDialect);
  backend.statuses = NewStatuses();
  return backend;
}

}  // namespace jobglot::batch::gridengine
