#include "translators/backends/lsf/backend.h"

#include <array>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/types/span.h"
#include "translators/backends/lsf/embedded.h"
#include "translators/backends/lsf/options.h"
#include "translators/backends/lsf/reader.h"
#include "translators/backends/lsf/run_time.h"
#include "translators/backends/lsf/writer.h"
#include "translators/batch/backend.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/backend.h"
#include "translators/shell/quoting.h"

namespace jobglot::batch::lsf {
namespace {

constexpr auto kSiteKeys =
    std::to_array<SiteKey>({{"memory_unit", "KB MB GB TB"}, {"memory_per", "host task job"}});
constexpr auto kLaunchers =
    std::to_array<StandInCommand>({{"blaunch", jobglot::lsf::embedded::kBlaunchSh}});

// bsub reads a script only from standard input. Any words are a command for a shell.
std::optional<std::string> CommandIn(const Directives& /*options*/,
                                     absl::Span<const std::string> words) {
  return words.size() == 1
             ? words.front()
             : absl::StrJoin(words, " ", [](std::string* out, const std::string& word) {
                 out->append(absl::StrContains(word, ' ') ? shell::Quote(word) : word);
               });
}

}  // namespace

Backend NewBackend() {
  static const auto* const kDialect = new Dialect{
      .name = kManager,
      .title = "LSF",
      .description = "A batch script for LSF's bsub",
      .file_extension = ".lsf",
      .header = {.submit_command = "bsub",
                 .prefix = "#BSUB",
                 .continues_lines = true,
                 .reads_whole_file = true},
      .options = Options(),
      .command_in = CommandIn,
      .bindings = {.name = "J",
                   .queue = "q",
                   .account = "P",
                   .hold = "H",
                   .priority = "sp",
                   .directory = "cwd",
                   .variables = "env"},
      .name_characters = "-_+.",
      .site_keys = kSiteKeys,
      .read = ReadOptions,
      .takes_array = TakesArray,
      .write = WriteOptions,
      .start =
          {.nodes =
               {.job_id = "$LSB_JOBID",
                .array_index = "$LSB_JOBINDEX",
                .restart_count = "0",
                .submit_folder = "$LS_SUBCWD",
                .hosts =
                    R"(echo "$LSB_MCPU_HOSTS" | awk '{ for (i = 1; i < NF; i += 2) print $i }')",
                .task_hosts =
                    R"(echo "$LSB_MCPU_HOSTS" | awk '{ for (i = 1; i < NF; i += 2) for (j = 0; j < $(i + 1); j++) print $i }')",
                .remote_shell = R"sh(exec blaunch "$1" "$(printf '%q ' "${@:2}")")sh"
                                "\n",
                .requeue = R"(brequeue "$LSB_BATCH_JID" && sleep 600)"},
           .cancel = R"(bkill "$LSB_JOBID")",
           .reserved_prefixes = "LSB_ LSF_"},
      .environment = {
          .options = &Options(),
          .carried_options = "Q i n M L env.all env.none",
          .variables_option = "env",
          .prepare = PrepareRunTime,
          .launchers = kLaunchers,
          .mpi_components = "lsf",
          .survey = {.title = "LSF",
                     .cluster_commands = "bsub bjobs bkill bhist bhosts bqueues bmod bwait bpost "
                                         "bread brequeue bstage lsrun lsgrun",
                     .variable_prefixes = "LSB_ LSF_ LS_",
                     .submit_command = "bsub",
                     .export_option = "-env all,",
                     .gpu_option = "-gpu num=COUNT",
                     .submit_folder_variable = "LS_SUBCWD"}}};
  return ScriptBackendOf(*kDialect);
}

}  // namespace jobglot::batch::lsf
