#include "runtime/slurm/job_variables.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/job/settings.h"
#include "runtime/job/state.h"
#include "runtime/slurm/layout.h"
#include "runtime/slurm/notation.h"

namespace jobglot::run::slurm {
namespace {

// Slurm lets a job without a time limit end in a year.
constexpr int64_t kYearSeconds = int64_t{365} * 86400;
constexpr int64_t kMostTasks = int64_t{512} * kMostNodes;

int64_t GroupNumber(const Environment& variables, std::string_view name, int group) {
  return std::min<int64_t>(ParseNumber(GroupVariable(variables, name, group)).value_or(0),
                           INT32_MAX);
}

int64_t CpusOfThisProcess() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

// The job's tasks, or zero if it does not state them.
int64_t StatedTasks(const Environment& variables, int group, int64_t nodes) {
  const int64_t tasks = GroupNumber(variables, "SLURM_NTASKS", group);
  if (tasks > 0) return tasks;
  int64_t gpus = ParseGpus(GroupVariable(variables, "SLURM_GPUS", group));
  if (gpus < 0) gpus = GroupNumber(variables, "SLURM_GPUS_ON_NODE", group) * nodes;
  return std::max(GroupNumber(variables, "SLURM_NTASKS_PER_NODE", group) * nodes,
                  GroupNumber(variables, "SLURM_NTASKS_PER_GPU", group) * gpus);
}

bool PlanGroup(const Environment& variables, int group, Plan& plan, std::string& error) {
  const auto number = [&](std::string_view name) { return GroupNumber(variables, name, group); };
  const std::string_view stated = GroupVariable(variables, "SLURM_JOB_NUM_NODES", group);
  const int64_t nodes = stated.empty() ? 1 : number("SLURM_JOB_NUM_NODES");
  const int64_t gpus = number("SLURM_GPUS_ON_NODE");
  if (nodes < 1 || nodes + plan.nodes.size() > kMostNodes || gpus > kMostGpusOnNode) {
    return Fail(error, {"SLURM_JOB_NUM_NODES must be from 1 to ", kMostNodes,
                        ", and SLURM_GPUS_ON_NODE at most ", kMostGpusOnNode});
  }
  const std::string_view cpu_list = GroupVariable(variables, "SLURM_JOB_CPUS_PER_NODE", group);
  // A whole node of unknown size has room at least for the job's own tasks.
  const int64_t tasks =
      std::min<int64_t>((StatedTasks(variables, group, nodes) + nodes - 1) / nodes, INT32_MAX);
  const int64_t whole_node = std::clamp<int64_t>(
      std::max<int64_t>(tasks, 1) * std::max<int64_t>(number("SLURM_CPUS_PER_TASK"), 1),
      CpusOfThisProcess(), INT32_MAX);
  for (int position = 0; position < nodes; ++position) {
    const int64_t cpus = std::max<int64_t>(CountAt(cpu_list, position, whole_node), 1);
    const int64_t memory =
        std::max({number("SLURM_MEM_PER_NODE"), number("SLURM_MEM_PER_CPU") * cpus,
                  number("SLURM_MEM_PER_GPU") * gpus});
    plan.nodes.push_back({group, cpus, memory, static_cast<int>(gpus)});
  }
  return true;
}

// As in Slurm, an array's last element has the array's own number, and the others those after it.
int64_t JobNumber(const Settings& settings, const JobState& job) {
  for (size_t at = 0; at + 1 < settings.array.size(); ++at) {
    if (settings.array[at] == job.array_index) return job.id + at + 1;
  }
  return job.id;
}

// Sets the variables that describe one group of nodes, with `suffix` after their names.
void SetGroupVariables(JobState& job, int64_t id, int group, std::string_view suffix) {
  Environment& variables = job.variables;
  const auto set = [&](std::string_view name, Piece value) {
    variables.Set(Cat({"SLURM_", name, suffix}), value);
  };
  const int64_t cpus_per_task =
      std::max<int64_t>(GroupNumber(variables, "SLURM_CPUS_PER_TASK", group), 1);
  Words names;
  std::vector<int> cpus;
  std::vector<int> room;
  for (const Node& node : job.nodes) {
    if (node.group != group) continue;
    names.push_back(node.name);
    cpus.push_back(node.total.cpus);
    room.push_back(std::max<int64_t>(node.total.cpus / cpus_per_task, 1));
  }
  const int64_t all_tasks = std::min(StatedTasks(variables, group, names.size()), kMostTasks);
  set("JOB_ID", id + group);
  set("JOB_NODELIST", HostsForVariable(names));
  set("JOB_NUM_NODES", names.size());
  set("JOB_CPUS_PER_NODE", CompressCounts(cpus));
  if (variables.Get(Cat({"SLURM_TASKS_PER_NODE", suffix})).empty()) {
    if (all_tasks > 0) room = CountTasks(all_tasks, room, 1);
    set("TASKS_PER_NODE", CompressCounts(room));
  }
  if (all_tasks > 0) {
    set("NTASKS", all_tasks);
    set("NPROCS", all_tasks);
  }
  const std::string_view gpus = GroupVariable(variables, "SLURM_GPUS_PER_TASK", group);
  const int64_t gpus_per_task = ParseGpus(gpus);
  const std::string tres =
      TresPerTask(GroupVariable(variables, "SLURM_CPUS_PER_TASK", group), gpus);
  if (!tres.empty()) set("TRES_PER_TASK", tres);
  if (gpus_per_task > 0 && GroupVariable(variables, "SLURM_TRES_BIND", group).empty()) {
    set("TRES_BIND", Cat({"gres/gpu:per_task:", gpus_per_task}));
  }
}

// Each word is a variable's default. With "$" it is the value of another variable.
constexpr std::string_view kDefaultVariables =
    "SLURM_JOB_NAME=sbatch SLURM_CLUSTER_NAME=jobglot SLURM_SUBMIT_HOST=$SLURMD_NODENAME "
    "SLURM_JOB_PARTITION=default USER=$SLURM_JOB_USER TMPDIR=/tmp "
    // MPI launchers mark the steps of their daemons, which then hold nothing.
    "OMPI_MCA_plm_slurm_args=--external-launcher PRTE_MCA_plm_slurm_args=--external-launcher "
    "HYDRA_BOOTSTRAP=slurm I_MPI_HYDRA_BOOTSTRAP=slurm";
// Likewise, but these replace what is there.
constexpr std::string_view kFixedVariables =
    "SLURM_JOBID=$SLURM_JOB_ID SLURM_NODELIST=$SLURM_JOB_NODELIST "
    "SLURM_NNODES=$SLURM_JOB_NUM_NODES "
    "SLURM_TOPOLOGY_ADDR=$SLURMD_NODENAME SLURM_TOPOLOGY_ADDR_PATTERN=node SLURM_PROCID=0 "
    "SLURM_LOCALID=0 SLURM_NODEID=0 SLURM_GTIDS=0 SLURM_PRIO_PROCESS=0 SLURM_OOM_KILL_STEP=0 "
    "ENVIRONMENT=BATCH";

void SetListed(std::string_view list, bool replace, Environment& variables) {
  while (!list.empty()) {
    std::string_view value = ConsumeUntil(list, ' ');
    const std::string_view name = ConsumeUntil(value, '=');
    if (ConsumePrefix(value, "$")) value = variables.Get(value);
    if (replace || !variables.Has(name)) variables.Set(name, Cat({value}));
  }
}

}  // namespace

bool PlanJob(const Settings& settings, Plan& plan, std::string& error) {
  Environment variables = Environment::Current();
  for (const std::string& name : settings.unset) variables.Unset(name);
  for (const std::string& entry : settings.variables.entries) variables.Apply(entry);
  int group = 0;
  do {
    if (!PlanGroup(variables, group, plan, error)) return false;
  } while (++group < variables.Number("SLURM_HET_SIZE", 1));
  return PlanWarning(settings.signal, plan, error);
}

void PrepareJob(const Settings& settings, JobState& job) {
  Environment& variables = job.variables;
  const Node& first = job.nodes[0];
  const int64_t id = JobNumber(settings, job);
  if (variables.Has("SLURM_HET_SIZE")) {
    for (int group = 0; group <= job.nodes.back().group; ++group) {
      SetGroupVariables(job, id, group, Cat({"_HET_GROUP_", group}));
    }
  }
  SetGroupVariables(job, id, 0, "");
  variables.Unset("SLURM_STEP_ID");
  variables.Set("SLURMD_NODENAME", first.name);
  variables.Set("SLURM_CPUS_ON_NODE", first.total.cpus);
  variables.Set("SLURM_JOB_USER", UserName());
  variables.Set("SLURM_JOB_UID", getuid());
  variables.Set("SLURM_JOB_GID", getgid());
  variables.Set("SLURM_JOB_START_TIME", job.start_time);
  variables.Set("SLURM_JOB_END_TIME",
                job.start_time + (job.time_limit > 0 ? job.time_limit : kYearSeconds));
  if (!variables.Has("SLURM_SUBMIT_DIR")) variables.Set("SLURM_SUBMIT_DIR", CurrentFolder());
  if (job.restarts > 0) variables.Set("SLURM_RESTART_COUNT", job.restarts);
  if (job.array_index >= 0) {
    variables.Set("SLURM_ARRAY_JOB_ID", job.id);
    variables.Set("SLURM_ARRAY_TASK_ID", job.array_index);
  }
  if (!first.gpus.empty()) {
    const std::string gpus = Join(first.gpus, ",");
    variables.Set("SLURM_JOB_GPUS", gpus);
    variables.Set("CUDA_VISIBLE_DEVICES", gpus);
  }
  SetListed(kDefaultVariables, false, variables);
  SetListed(kFixedVariables, true, variables);
  if (variables.Get("HYDRA_BOOTSTRAP") == "slurm") {
    SetListed("HYDRA_LAUNCHER_EXTRA_ARGS=--external-launcher", false, variables);
  }
  if (variables.Get("I_MPI_HYDRA_BOOTSTRAP") == "slurm") {
    SetListed("I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS=--external-launcher", false, variables);
  }
  NameScriptFiles(settings, variables, job);
}

std::string_view GroupVariable(const Environment& variables, std::string_view name, int group) {
  const std::string_view value = variables.Get(Cat({name, "_HET_GROUP_", group}));
  return value.empty() && group == 0 ? variables.Get(name) : value;
}

int GroupWithId(std::string_view id, const JobState& job) {
  const int64_t number = ConsumeNumber(id).value_or(-1);
  if (ConsumePrefix(id, "_"))
    return number == job.id && ParseNumber(id) == job.array_index ? 0 : -1;
  const int64_t group = number - job.variables.Number("SLURM_JOB_ID", 0);
  return id.empty() && group >= 0 && group <= job.nodes.back().group ? group : -1;
}

std::string TresPerTask(std::string_view cpus, std::string_view gpus) {
  std::string text;
  if (!cpus.empty()) Append(text, {"cpu=", cpus});
  if (ParseGpus(gpus) <= 0) return text;
  const size_t type_end = gpus.find_last_of(":=");
  Append(text, {text.empty() ? "gres/gpu" : ",gres/gpu"});
  if (type_end != std::string_view::npos) Append(text, {":", gpus.substr(0, type_end)});
  Append(text, {"=", ParseGpus(gpus)});
  return text;
}

}  // namespace jobglot::run::slurm
