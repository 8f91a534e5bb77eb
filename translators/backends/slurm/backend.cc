#include "translators/backends/slurm/backend.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/emulation/pack.h"
#include "translators/backends/slurm/emulation/script_survey.h"
#include "translators/backends/slurm/emulation/unpack.h"
#include "translators/backends/slurm/fit_to_site.h"
#include "translators/backends/slurm/launcher.h"
#include "translators/backends/slurm/partitions/scontrol.h"
#include "translators/backends/slurm/reader.h"
#include "translators/backends/slurm/site_settings.h"
#include "translators/backends/slurm/syntax/arguments.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/backends/slurm/syntax/submit_line.h"
#include "translators/backends/slurm/unapplied_options.h"
#include "translators/backends/slurm/writer.h"
#include "translators/batch/body/body.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/option_text.h"
#include "translators/batch/header/script.h"
#include "translators/batch/job_rules.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/backend.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"
#include "translators/document/node.h"
#include "translators/launch/container_settings.h"

namespace jobglot::batch::slurm {
namespace {

constexpr NodeShell kNodeShell = {
    .job_id = "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}",
    .array_index = "$SLURM_ARRAY_TASK_ID",
    .restart_count = "${SLURM_RESTART_COUNT:-0}",
    .submit_folder = "$SLURM_SUBMIT_DIR",
    .hosts = R"(scontrol show hostnames "$SLURM_JOB_NODELIST")",
    .task_hosts =
        R"(srun --export=ALL --input=none --label printenv SLURMD_NODENAME | sort -n | sed 's/.* //')",
    .counts_tasks = true,
    .remote_shell =
        R"(exec srun --quiet --overlap --export=ALL --cpu-bind=none --nodes=1 --ntasks=1 --ntasks-per-node=1 --nodelist="$1" "${@:2}")"
        "\n",
    .requeue = R"(scontrol requeue "$SLURM_JOB_ID" && sleep 600)"};

Likeness Recognize(const Sample& sample) {
  // A script without any directives is read as Slurm's.
  const bool is_script = absl::StartsWith(absl::StripLeadingAsciiWhitespace(sample.text), "#!");
  return std::max(LikenessOfScript(kHeader, sample),
                  is_script ? Likeness::kPossible : Likeness::kNone);
}

absl::StatusOr<std::vector<ParsedJob>> ReadFromSite(absl::string_view text, const Context& context,
                                                    Report& report) {
  std::vector<ParsedJob> jobs(1);
  JOBGLOT_ASSIGN_OR_RETURN(jobs.front(), ReadBatchScript(text, context, report));
  // The containers of a generated body would not get the script's arguments.
  if (jobs.front().job.groups(0).containers(0).args().empty())
    LiftSlurmBody(jobs.front(), context, report);
  if (context.profile != nullptr) {
    report.set_origins(&jobs.front().origins);
    LeaveSlurmSite(jobs.front().job, *context.profile, report);
    MapBatchSoftware(jobs.front().job, *context.profile, report);
    report.set_origins(nullptr);
  }
  return jobs;
}

ScriptSource FindScript(absl::Span<const std::string> command, Report& report) {
  const SubmitLine line = SplitSubmitLine(command, report);
  if (line.wrapped) return {.text = WrappedScript(*line.wrapped)};
  return {.file = line.file};
}

absl::StatusOr<std::vector<v1::Document>> WriteForSite(const v1::Job& given, const Context& context,
                                                       Report& report) {
  const std::optional<v1::Job> named = WithSiteGpus(given, context.profile, report);
  const v1::Job& job = named ? *named : given;
  if (job.written_for() == kManager) ReportStaleVariables(job, report);
  const std::string body =
      WriteBody(job, SrunLauncher(), SettingsOf(context.profile).containers, report).text;
  std::vector<v1::Document> documents(1);
  JOBGLOT_ASSIGN_OR_RETURN(*documents.front().mutable_content(),
                           WriteBatchScript(job, body, context, report));
  documents.front().set_name(absl::StrCat(job.name().empty() ? "job" : job.name(), ".sbatch"));
  return documents;
}

// Native options are applied last, so one that says the same would beat an override.
void FollowOverrides(const v1::Overrides& overrides, const BackendTraits* /*source*/, v1::Job& job,
                     Report& /*report*/) {
  if (!overrides.name().empty()) EraseNative(job, kManager, "job-name");
  if (overrides.queue().empty()) return;
  EraseNative(job, kManager, "partition");
  for (v1::TaskGroup& group : *job.mutable_groups()) EraseNative(group, kManager, "partition");
}

// An image has none of the node's commands: no srun, and no `module`.
bool ImageHidesSlurm(const v1::Job& job, const Context& context) {
  const v1::Container& first = job.groups(0).containers(0);
  return !first.image().empty() && !HasSpelling(first, spelling::kContainerImage) &&
         SettingsOf(context.profile).containers.runtime != launch::ContainerRuntime::kNone &&
         (Mentions(first, "srun") || Mentions(first, "scontrol") ||
          HasSpelling(first, spelling::kModulesInImage));
}

}  // namespace

Backend NewBackend() {
  return {
      .traits = {.name = std::string(kManager),
                 .description = "A batch script for Slurm's sbatch",
                 .file_extension = ".sbatch",
                 .replica = ReplicaKind::kNode,
                 .node_shell = &kNodeShell,
                 .unsupported = FieldsWithoutDirective(
                     {kTitle, "sbatch", "set native_configs.slurm.qos to the site's counterpart",
                      "native_configs.slurm.comment can hold a line of text",
                      "run sbatch from cron, or use scrontab"})},
      .format = {.recognize = Recognize,
                 .read = ReadFromSite,
                 .write = WriteForSite,
                 .submit_command = "sbatch",
                 .find_script = FindScript,
                 .follow_overrides = FollowOverrides},
      .emulation = {.pack = PackBatchEnvironment,
                    .unpack = UnpackBatchEnvironment,
                    .is_needed_at_home = ImageHidesSlurm,
                    .loss_of_native = LossOfOption},
      .site_settings = {.load = [](auto& section, auto&) { return LoadSlurmSettings(section); }},
      .queues = {.recognize = [](const Sample& sample) { return IsScontrolOutput(sample.text); },
                 .read_part = ReadScontrolOutput,
                 .join = JoinScontrolOutput,
                 .list = [](auto& context, auto) { return QueuesOf(PartitionsOf(context)); }},
  };
}

void KeepSbatchValuesAsWritten(document::Node& options) {
  KeepOptionsAsWritten(CanStandAlone, options);
}

}  // namespace jobglot::batch::slurm
