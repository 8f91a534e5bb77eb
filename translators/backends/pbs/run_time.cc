#include "translators/backends/pbs/run_time.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "translators/backends/pbs/embedded.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/values.h"
#include "translators/batch/log_names.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/shell/quoting.h"

namespace jobglot::batch::pbs {
namespace {

namespace lines = jobglot::pbs::embedded;

void CompleteLogs(bool is_torque, absl::string_view join, v1::Job& job) {
  v1::Logs& logs = *job.mutable_logs();
  for (const auto& [log, letter] :
       {std::pair{logs.mutable_output(), "o"}, {logs.mutable_error(), "e"}}) {
    // In an array, $PBS_JOBID names the element.
    if (job.has_array()) absl::StrReplaceAll({{"%%", "%%"}, {"%j", "%A.%a"}}, log);
    const bool in_folder = absl::EndsWith(*log, "/") && !is_torque;
    const std::string number = !job.has_array() ? "%j" : is_torque ? "%A" : "%A.%a";
    CompleteLogName(in_folder ? absl::StrCat(number, *letter == 'o' ? ".OU" : ".ER")
                              : absl::StrCat("%x.", letter, number),
                    *log);
    if (job.has_array() && is_torque && *log != "/dev/null") *log += "-%a";
  }
  if (join == "eo") logs.set_output(logs.error());
  if (join == "oe" || join == "eo") logs.clear_error();
}

// All chunks go on one host.
void PackChunks(v1::Job& job, Report& report) {
  v1::TaskGroup& group = *job.mutable_groups(0);
  if (job.groups_size() > 1)
    return report.Add(Code::kBehaviorDiffers, GroupField(1),
                      "chunks of different kinds get nodes of their own, although place=pack",
                      "ask for one chunk");
  const int32_t chunks = std::max(group.replicas(), 1);
  const Amounts amounts = AmountsOf(group);
  group.set_replicas(1);
  if (chunks == 1) return;
  group.set_tasks_per_replica(static_cast<int32_t>(
      std::min<int64_t>(int64_t{chunks} * std::max(group.tasks_per_replica(), 1),
                        std::numeric_limits<int32_t>::max())));
  v1::Resources& resources = *group.mutable_containers(0)->mutable_resources();
  if (!resources.cpu().empty())
    resources.set_cpu(FormatMillis(SaturatingMultiply(*amounts.millicores, chunks)));
  if (!resources.memory().empty())
    resources.set_memory(FormatBytes(SaturatingMultiply(*amounts.memory_bytes, chunks)));
  if (!resources.gpus().empty())
    resources.set_gpus(FormatMillis(SaturatingMultiply(*amounts.milligpus, chunks)));
}

// PBS Professional counts a chunk's CPUs as the threads of each of its ranks.
std::string ThreadsOf(const v1::Job& job, const Directives& natives) {
  const v1::Resources& resources = job.groups(0).containers(0).resources();
  if (natives.Find("l.ompthreads") != nullptr) return std::string(natives.ValueOf("l.ompthreads"));
  return absl::StrCat(std::max<int64_t>(
      DivideUp(ParseMillis(resources.cpu()).value_or(Quantity()).value, kMilli), 1));
}

}  // namespace

RunTime PrepareRunTime(v1::Job& job, const Directives& natives, Report& report) {
  const bool is_torque = HasSpelling(job, "pbs:torque");
  const v1::Container& container = job.groups(0).containers(0);
  RunTime run_time = {.variables = {{"PBS_JOBNAME", job.name().empty() ? "STDIN" : job.name()},
                                    {"PBS_ENVIRONMENT", "PBS_BATCH"},
                                    {"PBS_NODENUM", "0"},
                                    {"PBS_TASKNUM", "1"}}};
  const std::string queue = job.queue().substr(0, job.queue().find('@'));
  for (const char* name : {"PBS_QUEUE", "PBS_O_QUEUE"})
    run_time.variables.emplace_back(name, queue.empty() ? "default" : queue);
  if (!job.account().empty()) run_time.variables.emplace_back("PBS_ACCOUNT", job.account());
  if (is_torque && job.has_time_limit())
    run_time.variables.emplace_back("PBS_WALLTIME", absl::StrCat(job.time_limit().seconds()));
  if (!is_torque) {
    for (const char* name : {"NCPUS", "OMP_NUM_THREADS"})
      run_time.variables.emplace_back(name, ThreadsOf(job, natives));
  }
  run_time.lines = absl::StrCat(lines::kVariablesSh, job.has_array() ? lines::kArraySh : "",
                                is_torque ? lines::kTorqueSh : "");
  if (natives.Find("W.umask") != nullptr)
    absl::StrAppend(&run_time.lines, "umask ", natives.ValueOf("W.umask"), "\n");
  run_time.starts_at_home = container.working_directory().empty() ||
                            container.working_directory() == job.submit_directory();
  // Torque's -w names that folder, and so does -d without it.
  if (natives.Find("w") != nullptr || !run_time.starts_at_home) {
    absl::StrAppend(&run_time.lines, "PBS_O_WORKDIR=",
                    natives.Find("w") != nullptr ? shell::Quote(natives.ValueOf("w")) : "$PWD",
                    "\n");
  }
  // The shell of -S only starts a script that has a "#!" line.
  if (HasSpelling(job, "pbs:no-interpreter"))
    run_time.shell =
        std::string(natives.ValueOf("S").substr(0, natives.ValueOf("S").find_first_of("@,")));

  if (HasSpelling(job, "pbs:select") && container.resources().cpu().empty() &&
      !job.groups(0).has_tasks() && !job.groups(0).placement().exclusive()) {
    report.Add({Code::kAssumed, v1::IMPACT_PREREQUISITE}, InResources("cpu"),
               "the chunk states no ncpus, so it gets PBS's default of one CPU, where many sites "
               "give whole nodes",
               "add ncpus and ngpus to select, or excl to place");
  }
  if (HasSpelling(job, "pbs:arrangement:pack")) PackChunks(job, report);
  CompleteLogs(is_torque, natives.ValueOf("j"), job);
  job.set_queue(queue);
  for (v1::Dependency& dependency : *job.mutable_dependencies()) {
    if (std::string id = PlainJobId(dependency.job()); !id.empty())
      dependency.set_job(std::move(id));
  }
  return run_time;
}

}  // namespace jobglot::batch::pbs
