#include "translators/backends/htcondor/backend.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/backends/htcondor/commands.h"
#include "translators/backends/htcondor/description.h"
#include "translators/backends/htcondor/pack.h"
#include "translators/backends/htcondor/reader.h"
#include "translators/backends/htcondor/status.h"
#include "translators/backends/htcondor/writer.h"
#include "translators/batch/backend.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/dialect_launcher.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/header/script.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"
#include "translators/shell/words.h"

namespace jobglot::batch::htcondor {
namespace {

// A description starts with a command, and has a line that starts with "queue".
Likeness Recognize(const Sample& sample) {
  bool has_command = false;
  bool names_program = false;
  for (absl::string_view text = sample.text; !text.empty();) {
    const absl::string_view line = absl::StripAsciiWhitespace(ConsumeScriptLine(text));
    if (line.empty() || line.front() == '#') continue;
    static constexpr CharSet kInName = CharSet::AlnumAnd("_.+");
    const absl::string_view word = line.substr(0, kInName.RunIn(line));
    const absl::string_view rest = absl::StripLeadingAsciiWhitespace(line.substr(word.size()));
    const bool assigns =
        !word.empty() && (absl::StartsWith(rest, "=") || absl::StartsWith(rest, "@="));
    if (!has_command && !assigns && !shell::IsAmong(absl::AsciiStrToLower(word), "if include")) {
      return word == "JOB" && absl::StrContains(rest, ' ') ? Likeness::kLikely : Likeness::kNone;
    }
    has_command = true;
    names_program |= assigns && shell::IsAmong(CanonicalName(word),
                                               "executable docker_image container_image universe");
    if (!assigns && absl::EqualsIgnoreCase(word, "queue") && names_program)
      return Likeness::kCertain;
  }
  return names_program && !absl::StartsWith(sample.text, "#!") ? Likeness::kLikely
                                                               : Likeness::kNone;
}

ScriptSource FindDescription(absl::Span<const std::string> command, Report& report) {
  return {.file = SplitSubmitLine(command, report).file};
}

const Dialect& TheDialect() {
  static const auto* const kStartLines = new std::string(
      absl::StrCat("unset ", kThreadVariables, "\nexport PATH HOME=${HOME:-$(echo ~)}\n"));
  static const auto* const kDialect = new Dialect{
      .name = kManager,
      .title = "HTCondor",
      .description = "A submit description for HTCondor's condor_submit",
      .file_extension = ".sub",
      .header = {.submit_command = "condor_submit"},
      .options = Commands(),
      .bindings = {.name = "batch_name",
                   .account = "accounting_group",
                   .hold = "hold",
                   .priority = "priority",
                   .directory = "initialdir",
                   .export_all = "getenv"},
      .name_characters = "-_+.",
      .read = ReadCommands,
      .takes_array =
          [](const Writing& to) { return CountsFromZero(*to.array) && SizeOf(*to.array) > 1; },
      .write = WriteCommands,
      .start = {.nodes = {.job_id = "$jobglot_cluster", .array_index = "$jobglot_process"},
                .first_index = 0,
                .lines = *kStartLines,
                .cancel = R"(condor_rm "$JOBGLOT_BATCH_ID")",
                .reserved_prefixes = "_CONDOR_",
                .shows_variables = true,
                .stops_only_script = true}};
  return *kDialect;
}

}  // namespace

Backend NewBackend() {
  static const auto* const kLauncher = new Launcher(LauncherOf(TheDialect()));
  Backend backend = BackendOf(TheDialect());
  backend.format.recognize = Recognize;
  backend.format.find_script = FindDescription;
  backend.format.read = [](absl::string_view text, const Context& context,
                           Report& report) -> absl::StatusOr<std::vector<ParsedJob>> {
    std::vector<ParsedJob> jobs(1);
    JOBGLOT_ASSIGN_OR_RETURN(jobs.front(),
                             ReadDescription(TheDialect(), *kLauncher, text, context, report));
    return jobs;
  };
  backend.format.write = [](const v1::Job& job, const Context& context,
                            Report& report) -> absl::StatusOr<std::vector<v1::Document>> {
    JOBGLOT_ASSIGN_OR_RETURN(std::string text,
                             WriteDescription(TheDialect(), *kLauncher, job, context, report));
    return DocumentsOf(TheDialect(), job, std::move(text));
  };
  backend.format.unchecked_field = [](const v1::Job& job) {
    return NativeConfigOf(job, kManager) == nullptr ? "" : "native_configs.htcondor";
  };
  backend.format.states_natively = [](const v1::Job& job, absl::string_view field) {
    // Each queue statement may have an executable of its own.
    return field == "command" &&
           NativeOptionsOf(Commands(), kManager, job).Find(kQueueEntry) != nullptr;
  };
  backend.statuses = NewStatuses();
  backend.emulation.pack = PackJobs;
  backend.emulation.is_needed_at_home = [](const v1::Job& job, const Context& /*context*/) {
    return !NeedsNoScript(job);
  };
  return backend;
}

}  // namespace jobglot::batch::htcondor
