#include "translators/batch/body/body.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/batch/body/launch_script.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/header/spellings.h"
#include "translators/core/backend.h"
#include "translators/core/check_job.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/launch/container_settings.h"
#include "translators/launch/differences.h"
#include "translators/launch/read_back.h"
#include "translators/shell/blocks.h"

namespace jobglot::batch {
namespace {

// Whether directives can say all about the container but its script.
bool NeedsNoLaunch(const v1::Container& container) {
  return container.command().empty() && container.args().empty() && container.wrapper().empty() &&
         container.env().empty() && container.env_from().empty() && container.mounts().empty() &&
         !container.has_startup_probe() && !container.has_liveness_probe() &&
         !container.expand_references() && container.pull_policy() == v1::PULL_POLICY_UNSPECIFIED &&
         (container.image().empty() || IsEnteredByManager(container));
}

bool NeedsNoLaunch(const v1::TaskGroup& group) {
  return group.containers_size() == 1 && NeedsNoLaunch(group.containers(0)) &&
         group.init_containers().empty() && group.volumes().empty() && !group.auxiliary() &&
         !group.has_termination_grace();
}

bool IsOnlyScript(const v1::Job& job, const Launcher& launcher,
                  const launch::ContainerSettings& site) {
  const v1::TaskGroup& group = job.groups(0);
  const std::string& script = group.containers(0).script();
  // Submit commands refuse a file with CRLF.
  if (script.empty() || absl::StrContains(script, '\r') || !NeedsNoLaunch(group) ||
      job.kind() == v1::JOB_KIND_SERVICE || job.retries().limit() > 0 ||
      !job.retries().exit_rules().empty() || !job.config_maps().empty() ||
      (launcher.takes_script && !launcher.takes_script(job, script))) {
    return false;
  }
  return StartsOwnTasks(job, launcher) || (!HasSeveralNodes(job) && site.setup.empty());
}

std::string WriteOnlyScript(const v1::Job& job, Report& report) {
  const v1::Container& container = job.groups(0).containers(0);
  launch::ReportDifferences(job, report);
  if (!container.name().empty()) {
    report.Add(Code::kRenamed, ContainerId{}.Field("name"),
               "a batch script has no name but the job's");
  }
  if (job.retries().in_place()) {
    report.Add(Code::kConverted, "retries.in_place", "without retries, this has no effect");
  }
  if (job.retries().scope() != v1::RETRY_SCOPE_UNSPECIFIED) {
    report.Add(Code::kConverted, "retries.scope", "there are no retries to count");
  }
  const std::string& script = container.script();
  std::string text = absl::StrCat(absl::StartsWith(script, "#!") ? "" : "#!/bin/sh\n", script,
                                  absl::EndsWith(script, "\n") ? "" : "\n");
  if (text.size() != script.size()) {
    report.Add(Code::kConverted, ContainerId{}.Field("script"),
               "a batch script starts with a \"#!\" line and ends with a line break");
  }
  return text;
}

// The manager runs the script once, and the script starts the tasks of every group.
void ReportUnstartedGroups(const v1::Job& job, const Launcher& launcher, Report& report) {
  const std::string& script = job.groups(0).containers(0).script();
  for (int i = 1; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    const v1::Container& container = group.containers(0);
    if (!NeedsNoLaunch(group) || !container.working_directory().empty() ||
        (!container.script().empty() && container.script() != script)) {
      report.Add(Code::kFieldDropped, GroupField(i),
                 absl::StrCat("a job that is written for ", launcher.title,
                              " runs only its first group's containers"),
                 absl::StrCat("start this group's tasks with ", launcher.group_command,
                              ", or clear written_for"));
    } else if (!container.script().empty() || !container.name().empty()) {
      report.Add(Code::kConverted, ContainerId{i}.Field(), "the job's script runs once");
    }
  }
}

// The job with the fields for which WriteBody gives this script, if there are such.
std::optional<v1::Job> JobThatWrites(const std::string& script, const v1::Job& directives,
                                     const Launcher& launcher,
                                     const launch::ContainerSettings& source_site,
                                     const Limits& limits) {
  const std::optional<launch::ScriptFields> fields = launch::ReadBack(script);
  if (!fields || fields->job.groups_size() > directives.groups_size()) return std::nullopt;

  v1::Job candidate = directives;
  launch::MergeFields(fields->job, candidate);
  if (!StartsOwnTasks(fields->job, launcher)) candidate.clear_written_for();
  Report checks;
  CheckJob(candidate, limits, checks);
  if (checks.has_errors()) return std::nullopt;

  const auto comparable = [&](absl::string_view text) {
    const std::string form = launch::ComparableForm(text);
    return launcher.without_options ? launcher.without_options(form, candidate) : form;
  };
  const std::string wanted = comparable(script);
  const auto gives_script = [&] {
    // The script may have been written with the source's profile, or with none.
    for (launch::ContainerSettings site : {source_site, launch::ContainerSettings()}) {
      site.runtime = fields->runtime;
      Report report;
      const std::string written = WriteBody(candidate, launcher, site, report).text;
      if (!report.has_errors() && comparable(written) == wanted) return true;
    }
    return false;
  };
  if (launch::ConfirmReadBack(candidate, gives_script)) return candidate;
  return std::nullopt;
}

}  // namespace

Body WriteBody(const v1::Job& job, const Launcher& launcher, const launch::ContainerSettings& site,
               Report& report) {
  if (job.groups_size() > kMostGroups) return {};
  if (StartsOwnTasks(job, launcher)) ReportUnstartedGroups(job, launcher, report);
  if (IsOnlyScript(job, launcher, site)) return {WriteOnlyScript(job, report)};
  return WriteLaunch(job, launcher, site, report);
}

bool LiftBody(ParsedJob& parsed, const Launcher& launcher, const launch::ContainerSettings& site,
              const Limits& limits, Report& report) {
  const std::string& script = parsed.job.groups(0).containers(0).script();
  const Place body = parsed.origins.Find(ContainerId{}.Field("script"));
  std::optional<v1::Job> lifted = JobThatWrites(script, parsed.job, launcher, site, limits);
  if (!lifted) {
    if (launch::IsLaunchScript(script)) shell::ReportNotReadBackAt(script, body, report);
    return false;
  }
  parsed.job = *std::move(lifted);
  ForEachContainer(parsed.job, [&](const v1::Container& /*container*/, ContainerId id) {
    parsed.origins.Record(id.Field(), body);
  });
  return true;
}

}  // namespace jobglot::batch
