#include "translators/backends/htcondor/writer.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/backends/htcondor/arguments.h"
#include "translators/backends/htcondor/commands.h"
#include "translators/backends/htcondor/description.h"
#include "translators/backends/htcondor/macros.h"
#include "translators/backends/htcondor/reader.h"
#include "translators/backends/htcondor/script_lines.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/log_names.h"
#include "translators/batch/node_request.h"
#include "translators/batch/write_directives.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/image_rules.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"

namespace jobglot::batch::htcondor {
namespace {

std::string SizeIn(int64_t bytes, char least_unit) {
  const auto [count, letter] =
      InLargestUnit(DivideUp(bytes, BinaryUnit(least_unit)) * BinaryUnit(least_unit));
  return absl::StrCat(count, std::string(1, absl::ascii_toupper(letter)), "B");
}

void WriteResources(Writing& to) {
  NodeRequest& nodes = to.nodes.front();
  if (nodes.cpus > 0 || nodes.slots() > 1)
    to.out.Set("request_cpus", absl::StrCat(nodes.slots()), nodes.Field("cpu"));
  if (nodes.memory > 0)
    to.out.Set("request_memory", SizeIn(nodes.memory, 'm'), nodes.Field("memory"));
  if (nodes.gpus > 0) to.out.Set("request_gpus", absl::StrCat(nodes.gpus), nodes.Field("gpus"));
  if (nodes.disk > 0)
    to.out.Set("request_disk", SizeIn(std::exchange(nodes.disk, 0), 'k'), nodes.Field("disk"));
  for (const auto& [name, count] : nodes.other)
    to.out.Set("request_" + name, absl::StrCat(count), nodes.Field("other"));
  if (nodes.exclusive)
    to.report.Add({Code::kFieldDropped, v1::IMPACT_PREREQUISITE}, InGroup("placement.exclusive"),
                  "each pool has its own way to give a job a whole machine",
                  "ask for the amounts themselves");
  if (nodes.features.empty()) return;
  const std::string native = to.TakeNative("requirements");
  if (!native.empty())
    to.report.Add(Code::kConverted, InGroup("placement.features"),
                  "these join the native requirements");
  to.out.Set("requirements",
             absl::StrCat(native.empty() ? "" : "(" + native + ") && ", "TARGET.",
                          absl::StrJoin(nodes.features, " && TARGET.")),
             InGroup("placement.features"));
}

void WriteProgram(const Writing& to) {
  const v1::TaskGroup& group = to.job.groups(0);
  const v1::Container& container = group.containers(0);
  std::vector<std::string> words(container.command().begin(), container.command().end());
  words.insert(words.end(), container.args().begin(), container.args().end());
  const size_t first = container.command().empty() ? 0 : 1;
  if (first > 0)
    to.out.Set("executable", EscapeMacros(words.front()), ContainerId().Field("command"));
  if (words.size() > first)
    to.out.Set("arguments",
               EscapeMacros(FormatArguments(absl::MakeSpan(words).subspan(first),
                                            to.Spelt("old-arguments"))),
               ContainerId().Field("args"));
  std::vector<std::string> variables;
  for (const v1::EnvVar& each : container.env())
    variables.push_back(absl::StrCat(each.name(), "=", each.value()));
  if (!variables.empty())
    to.out.Set("environment", EscapeMacros(FormatArguments(variables, false)),
               ContainerId().Field("env"));
  if (!container.image().empty()) {
    const bool is_docker = to.Spelt("image:docker_image");
    const bool has_scheme =
        !NamesImageFile(container.image()) && (!is_docker || to.Spelt("scheme"));
    to.out.Set(is_docker ? "docker_image" : "container_image",
               EscapeMacros(absl::StrCat(has_scheme ? "docker://" : "", container.image())),
               ContainerId().Field("image"));
  }
  if (group.has_replicas())
    to.out.Set("machine_count", absl::StrCat(group.replicas()), InGroup("replicas"));
  if (group.replicas() > 1 && to.natives.Find("universe") == nullptr)
    to.out.Set("universe", "parallel", InGroup("replicas"));
  if (to.job.retries().limit() > 0 || to.Spelt("max_retries"))
    to.out.Set("max_retries", absl::StrCat(to.job.retries().limit()), "retries.limit");
}

// For a job that runs a generated script.
void WriteScriptCommands(const Writing& to) {
  const v1::TaskGroup& group = to.job.groups(0);
  if (HasSeveralNodes(to.job)) {
    to.report.Add(
        Code::kUnsupported, to.job.groups_size() > 1 ? "groups" : InGroup("replicas"),
        "a job on HTCondor has one machine, unless it is written for the parallel universe",
        "use one replica, or an array of independent ones");
  }
  to.out.Set("executable", std::string(kScriptRunner), "");
  to.out.Set("transfer_executable", "false", "");
  // Only the submit folder's own machines see the files that the job names.
  const bool needs_files = group.containers(0).image().empty() ||
                           absl::c_any_of(group.volumes(), [](const v1::Volume& volume) {
                             return volume.has_host() || volume.has_claim();
                           });
  if (needs_files && to.natives.Find("should_transfer_files") == nullptr)
    to.out.Set("should_transfer_files", "NO", "");
  if (to.time && to.natives.Find("periodic_remove") == nullptr)
    to.out.Set("periodic_remove", std::string(kRemoveWhenOutOfTime), to.time->field);
}

void WriteLogs(const Writing& to, bool has_script) {
  const v1::Logs& logs = to.job.logs();
  const auto name = [&](const std::string& pattern, absl::string_view field) {
    return WriteLogName(EscapeMacros(pattern), field, kLogSigns, to.job, to.report);
  };
  std::string output = name(logs.output(), "logs.output");
  // Without a file, HTCondor would discard the output.
  if (output.empty() && has_script)
    output =
        absl::StrCat(to.out.Find("batch_name") == nullptr ? "job" : to.out.ValueOf("batch_name"),
                     to.job.has_array() ? "-$(Cluster)-$(Process).out" : "-$(Cluster).out");
  if (to.natives.Find("output") == nullptr || !logs.output().empty())
    SetIfStated(to.out, "output", output, "logs.output");
  if (to.natives.Find("error") == nullptr || !logs.error().empty())
    SetIfStated(to.out, "error",
                logs.error().empty() && has_script ? output : name(logs.error(), "logs.error"),
                "logs.error");
  if (!logs.has_append()) return;
  to.report.Add(logs.append() ? Finding(Code::kBehaviorDiffers, v1::IMPACT_RESULT)
                              : Finding(Code::kConverted),
                "logs.append", "HTCondor replaces a log that exists",
                "have the job append its output to the file");
}

void WriteQueue(const Writing& to) {
  const int64_t jobs = to.array ? SizeOf(*to.array) : 1;
  const Directive* native = to.natives.Find(kQueueEntry);
  if (native == nullptr)
    return to.out.Set(kQueueEntry, jobs > 1 ? absl::StrCat("queue ", jobs) : "queue", "array");
  Report found(/*capacity=*/0);
  const std::vector<Statement> statements = ParseDescription(*native->value, {}, {}, found);
  if (found.has_errors()) {
    to.report.Add(Code::kInvalidValue, native->field, "this is not a queue statement",
                  "write one as a description has it, such as \"queue name in (a, b)\"");
  } else if (CountJobs(statements, {}).value_or(jobs) != jobs) {
    to.report.Add(Code::kNativeOverride, native->field,
                  "this entry takes the place of the job's array", "keep one of the two");
  }
}

}  // namespace

bool NeedsNoScript(const v1::Job& job) {
  const v1::TaskGroup& group = job.groups(0);
  const v1::Container& container = group.containers(0);
  const auto fits = [](const std::string& word) { return FitsOnLine(word); };
  const auto is_plain = [&](const v1::EnvVar& each) {
    return each.has_value() && fits(each.name() + each.value());
  };
  return job.groups_size() == 1 && group.containers_size() == 1 &&
         (!job.has_array() || CountsFromZero(job.array())) &&
         FieldsSetIn(job, {"kind", "config_maps", "files"}).empty() &&
         FieldsSetIn(job.retries(), {"scope", "in_place", "exit_rules"}).empty() &&
         FieldsSetIn(group, {"auxiliary", "init_containers", "volumes", "termination_grace"})
             .empty() &&
         FieldsSetIn(container, {"name", "pull_policy", "script", "wrapper", "expand_references",
                                 "env_from", "mounts", "ports", "startup_probe", "liveness_probe"})
             .empty() &&
         absl::c_all_of(container.command(), fits) && absl::c_all_of(container.args(), fits) &&
         absl::c_all_of(container.env(), is_plain);
}

void WriteCommands(Writing& to) {
  const bool has_script = to.job.written_for() != kManager;
  for (const char* name : {"batch_name", "accounting_group"}) {
    if (const Directive* stated = to.out.Find(name))
      to.out.Set(name, EscapeMacros(*stated->value), stated->field);
  }
  has_script ? WriteScriptCommands(to) : WriteProgram(to);
  SetIfStated(to.out, "initialdir", EscapeMacros(std::exchange(to.directory, "")),
              ContainerId().Field("working_directory"));
  WriteResources(to);
  if (to.time)
    to.out.Set("allowed_execute_duration", absl::StrCat(to.time->seconds), to.time->field);
  if (to.array && to.array->has_max_running())
    to.out.Set("max_materialize", absl::StrCat(to.array->max_running()), "array.max_running");
  if (to.job.retries().count_lost_nodes()) {
    to.report.Add(
        to.job.retries().limit() > 0 ? Code::kConverted : Code::kBehaviorDiffers,
        "retries.count_lost_nodes",
        "HTCondor starts a job again whose machine is lost, and counts no failure for that",
        "make the job safe to run again");
  }
  for (int i = 0; i < to.job.dependencies_size(); ++i)
    to.DropDependency(i, "only DAGMan knows dependencies", "make the jobs the nodes of a DAG");
  WriteLogs(to, has_script);
  WriteQueue(to);
}

absl::StatusOr<std::string> WriteDescription(const Dialect& dialect, const Launcher& launcher,
                                             const v1::Job& job, const Context& context,
                                             Report& report) {
  Written written = WriteDirectives(dialect, launcher, job,
                                    /*with_body=*/job.written_for() != kManager, context, report);
  const std::string queue =
      written.directives.Remove(kQueueEntry).value_or(Directive()).value.value_or("");
  std::string text;
  for (const Directive& command : written.directives.all()) {
    const bool is_native = absl::StrContains(command.field, "native_configs.");
    if (!is_native && !FitsOnLine(command.value.value_or("")))
      report.Add(Code::kInvalidValue, command.field,
                 absl::StrCat(command.name, " cannot hold a line break"),
                 "write the value on one line");
    text += FormatCommand(command.name, command.value.value_or("true"));
  }
  if (!written.body.text.empty()) {
    for (const char* name : {"executable", "arguments"}) {
      const Directive* own = written.directives.Find(name);
      if (own != nullptr && !own->field.empty())
        report.Add(Code::kConflict, own->field, "the job says itself what it runs",
                   "remove this entry");
    }
    absl::StrAppend(&text, "# The job's script. Each of its lines is an argument.\narguments = ",
                    ArgumentsFor(written.body.text), "\n");
  }
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return absl::StrCat(text, queue, "\n");
}

}  // namespace jobglot::batch::htcondor
