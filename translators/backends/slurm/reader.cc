#include "translators/backends/slurm/reader.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/large_array.h"
#include "translators/backends/slurm/launcher.h"
#include "translators/backends/slurm/read_group.h"
#include "translators/backends/slurm/site_settings.h"
#include "translators/backends/slurm/syntax/arguments.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/backends/slurm/syntax/submit_line.h"
#include "translators/batch/body/body.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/lifter.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/script.h"
#include "translators/batch/header/values.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/limits.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/core/status_macros.h"

namespace jobglot::batch::slurm {
namespace {

void LiftTime(const Lifter& from, v1::Job& job) {
  const std::optional<int64_t> seconds = ParseSeconds(from.Peek("time"));
  if (!seconds) return;
  const int64_t minutes = DivideUp(*seconds, 60);
  if (minutes * 60 != *seconds) {
    from.Tell(Code::kValueRounded, "time",
              absl::StrCat("Slurm rounds ", *seconds, " seconds up to ", FormatMinutes(minutes)));
  }
  from.Take("time", "time_limit");
  if (minutes == 0) {
    job.add_spellings(std::string(spelling::kTimeUnlimited));
  } else {
    job.mutable_time_limit()->set_seconds(minutes * 60);
  }
}

// Slurm never retries a job that fails, but starts one again whose node is lost.
void LiftRetries(const Lifter& from, v1::Job& job) {
  job.mutable_retries()->set_limit(0);
  job.mutable_retries()->set_count_lost_nodes(from.Has("no-requeue"));
  if (from.Has("no-requeue")) from.Take("no-requeue", "retries.count_lost_nodes");
  if (from.Has("requeue") && from.Peek("requeue").empty()) {
    from.Take("requeue", "retries.count_lost_nodes");
    job.add_spellings(std::string(spelling::kRequeue));
  }
}

void LiftArray(const Lifter& from, const Limits& limits, v1::Job& job) {
  std::optional<v1::Array> array = ParseArray(from.Peek("array"));
  if (!array) return;
  if (SizeOf(*array) > limits.array_size) {
    return from.Tell(Code::kLimitExceeded, "array",
                     absl::StrCat("the array names more than ", limits.array_size, " indices"),
                     "split the job");
  }
  if (RemoveRepeatedIndices(*array)) {
    from.Tell(Code::kConverted, "array", "an index that is named twice runs once");
  }
  if (absl::StartsWith(from.Take("array", "array"), "[")) {
    job.add_spellings(std::string(spelling::kArrayBrackets));
  }
  *job.mutable_array() = *std::move(array);
}

void LiftDependencies(const Lifter& from, v1::Job& job) {
  const absl::string_view text = from.Peek("dependency");
  std::vector<v1::Dependency> dependencies = ParseDependencies(text, IsJobId);
  if (dependencies.empty()) return;
  if (text != FormatDependencies(dependencies, true)) {
    job.add_spellings(std::string(spelling::kDependenciesApart));
  }
  from.Take("dependency", "dependencies");
  for (v1::Dependency& dependency : dependencies) *job.add_dependencies() = std::move(dependency);
}

void LiftLogs(const Lifter& from, v1::Job& job) {
  const auto take_path = [&](absl::string_view name) {
    const std::string path = from.Take(name, JoinPath("logs", name));
    return absl::EqualsIgnoreCase(path, "none") ? "/dev/null" : path;
  };
  for (const absl::string_view name : {"open-mode", "error", "output"}) {
    if (!from.Peek(name).empty()) from.Trace(name, "logs");
  }
  if (!from.Peek("output").empty()) job.mutable_logs()->set_output(take_path("output"));
  if (!from.Peek("error").empty()) job.mutable_logs()->set_error(take_path("error"));
  if (from.Has("open-mode")) {
    job.mutable_logs()->set_append(
        absl::StartsWithIgnoreCase(from.Take("open-mode", "logs.append"), "a"));
  }
}

void LiftUrgency(const Lifter& from, v1::Job& job) {
  // Priority 0 is not the lowest rank: it holds the job.
  if (const int32_t priority = ParseCount(from.Peek("priority")).value_or(0); priority > 0) {
    from.Take("priority", "priority");
    job.set_priority(priority);
  }
  if (from.Has("hold")) {
    from.Take("hold", "suspended");
    job.set_suspended(true);
  }
}

void LiftForeignDirectives(const Lifter& from, absl::string_view text, v1::Job& job) {
  const int line = FirstForeignDirective(text);
  // The writer adds --ignore-pbs again for as long as the script needs it.
  if (line == 0 || from.directives.Remove("ignore-pbs")) return;
  job.add_spellings(std::string(spelling::kForeignDirectives));
  from.report.AddAt(Code::kFieldDropped, {"#PBS/#BSUB", line},
                    "sbatch reads #PBS and #BSUB lines too; they stay in the script, and what they "
                    "ask for is not translated",
                    "write them as #SBATCH lines, or add \"#SBATCH --ignore-pbs\"");
}

void LiftSubmitLine(const SubmitLine& line, const Lifter& from, v1::Job& job) {
  if (line.parts.empty()) return;
  if (job.name().empty() && !from.Has("job-name")) {
    job.set_name(DefaultJobName(line));
    from.origins.Record("name", {"--job-name", kOnCommandLine});
  }
  const Place arguments = {"arguments", kOnCommandLine};
  if (line.wrapped) from.origins.Record(ContainerId{}.Field("script"), {"--wrap", kOnCommandLine});
  if (!line.arguments.empty()) from.origins.Record(ContainerId{}.Field("args"), arguments);
  job.mutable_groups(0)->mutable_containers(0)->mutable_args()->Add(line.arguments.begin(),
                                                                    line.arguments.end());
  if (line.drops_colon) {
    from.report.AddAt(Code::kSuspiciousValue, arguments,
                      "sbatch does not pass a lone \":\" on to the script, so it is left out",
                      "join it to another word, or write it in the script");
  }
}

// Each component names its own partition, and the job has a queue if all name the same.
void LiftQueue(std::vector<Directives>& components, ParsedJob& parsed) {
  std::string queue(components.front().ValueOf("partition"));
  if (queue.empty() || absl::c_any_of(components, [&](const Directives& component) {
        return component.ValueOf("partition") != queue;
      })) {
    return;
  }
  parsed.origins.Record("queue", components.front().Find("partition")->place());
  parsed.job.set_queue(std::move(queue));
  for (Directives& component : components) component.Remove("partition");
}

// Alone among the resources, --mem holds for the later components too.
void InheritMemory(std::vector<Directives>& components, Report& report) {
  for (size_t i = 1; i < components.size(); ++i) {
    const Directive* earlier = components[i - 1].Find("mem");
    if (earlier == nullptr || components[i].Find("mem") != nullptr) continue;
    for (const Rival& rival : RivalsOf("mem")) {
      if (const Directive* other = components[i].Find(rival.name)) {
        report.AddAt(Code::kConflict, other->place(),
                     absl::StrCat("--mem ", earlier->where(),
                                  " holds for this component too, and excludes this option"),
                     "state memory in the same way in both components");
      }
    }
    components[i].Set(*earlier);
  }
}

void KeepNative(const Directives& directives, int index, bool heterogeneous, ParsedJob& parsed) {
  for (const Directive& directive : directives.all()) {
    const bool on_group = index > 0 || (heterogeneous && IsPerComponent(directive.name));
    auto& configs = on_group ? *parsed.job.mutable_groups(index)->mutable_native_configs()
                             : *parsed.job.mutable_native_configs();
    (*configs[std::string(kManager)].mutable_fields())[directive.name] =
        NativeValueOf(directive.value);
    parsed.origins.Record(JoinPath(on_group ? GroupField(index) : "",
                                   absl::StrCat("native_configs.slurm.", directive.name)),
                          directive.place());
  }
}

// Only if the rest of the body will be read back too. Otherwise it is a script for Slurm, and must
// keep the --array that it has.
void LiftOwnIndices(const Context& context, ParsedJob& parsed) {
  std::optional<v1::Job> own = WithOwnIndices(parsed.job, context.limits);
  if (!own) return;
  ParsedJob trial = {*own};
  Report unheard;
  LiftSlurmBody(trial, context, unheard);
  if (!StartsOwnTasks(trial.job)) parsed.job = *std::move(own);
}

}  // namespace

absl::StatusOr<ParsedJob> ReadBatchScript(absl::string_view text, const Context& context,
                                          Report& report) {
  if (absl::StripAsciiWhitespace(text).empty()) {
    report.AddAt(Code::kNoJob, {}, "the batch script is empty",
                 "give a script that starts with #!/bin/bash");
    return report.status();
  }
  const SubmitLine line = SplitSubmitLine(context.submit_command, report);
  JOBGLOT_RETURN_IF_ERROR(report.status());
  Script script =
      line.wrapped ? Script{.body = std::string(text)} : SplitScript(kHeader, text, report);
  if (script.lacks_interpreter_at > 0) {
    report.AddAt(Code::kAssumed, {"#!", script.lacks_interpreter_at},
                 "the script names no interpreter, so /bin/bash is taken",
                 "start it with #!/bin/bash, as sbatch demands");
  }
  std::vector<Directives> components = ParseDirectives(script.directives, line, report);
  InheritMemory(components, report);

  ParsedJob parsed;
  v1::Job& job = parsed.job;
  const Lifter first = {components.front(), parsed.origins, report};
  job.set_written_for(std::string(kManager));
  job.set_name(first.TakeText("job-name", "name"));
  job.set_account(first.TakeText("account", "account"));
  LiftQueue(components, parsed);
  LiftTime(first, job);
  LiftUrgency(first, job);
  LiftRetries(first, job);
  LiftDependencies(first, job);
  LiftLogs(first, job);
  if (!line.wrapped) LiftForeignDirectives(first, text, job);
  const int count = static_cast<int>(components.size());
  for (int i = 0; i < count; ++i) {
    const Lifter from = {components[i], parsed.origins, report};
    if (count > 1 && from.Has("array")) {
      from.Tell(Code::kConflict, "array", "Slurm has no arrays of heterogeneous jobs",
                "submit one job for each index");
    }
    LiftGroupDirectives(from, i, *job.add_groups());
  }
  LiftArray(first, context.limits, job);
  TakeBody(script, parsed);
  job.mutable_groups(0)->mutable_containers(0)->set_working_directory(
      first.TakeText("chdir", ContainerId{}.Field("working_directory")));
  LiftSubmitLine(line, first, job);
  for (int i = 0; i < count; ++i) KeepNative(components[i], i, count > 1, parsed);
  if (report.has_errors()) return report.status();
  if (line.arguments.empty()) LiftOwnIndices(context, parsed);
  return parsed;
}

void LiftSlurmBody(ParsedJob& parsed, const Context& context, Report& report) {
  // To sbatch, #PBS and #BSUB lines are more than comments.
  if (HasSpelling(parsed.job, spelling::kForeignDirectives)) return;
  LiftBody(parsed, SrunLauncher(), SettingsOf(context.profile).containers, context.limits, report);
}

}  // namespace jobglot::batch::slurm
