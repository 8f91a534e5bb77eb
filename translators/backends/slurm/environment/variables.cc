#include "translators/backends/slurm/environment/variables.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"

namespace jobglot::slurm {
namespace {

// How the names that are provided start, after "SLURM_".
constexpr auto kProvidedNames =
    std::to_array<absl::string_view>({"ARRAY_",         "CPUS_",         "GPUS",
                                      "GTIDS",          "HET_SIZE",      "JOBID",
                                      "JOB_ACCOUNT",    "JOB_CPUS_",     "JOB_GID",
                                      "JOB_GPUS",       "JOB_ID",        "JOB_NAME",
                                      "JOB_NODELIST",   "JOB_NUM_NODES", "JOB_PARTITION",
                                      "JOB_UID",        "JOB_USER",      "LAUNCH_NODE_IPADDR",
                                      "LOCALID",        "MEM_PER_",      "NNODES",
                                      "NODEID",         "NODELIST",      "NPROCS",
                                      "NTASKS",         "PROCID",        "SRUN_COMM_HOST",
                                      "STEPID",         "STEP_ID",       "STEP_NODELIST",
                                      "STEP_NUM_",      "STEP_TASKS_",   "SUBMIT_",
                                      "TASKS_PER_NODE", "TASK_PID"});

// Slurm's way to list a number for each node: "3(x2),2".
std::string Repeated(int64_t value, int64_t times) {
  return times > 1 ? absl::StrCat(value, "(x", times, ")") : absl::StrCat(value);
}

std::string TasksPerNode(const Shape& shape) {
  const int64_t nodes = std::max<int64_t>(shape.replicas, 1);
  const int64_t fuller = shape.tasks % nodes;
  const std::string rest = Repeated(shape.tasks / nodes, nodes - fuller);
  return fuller == 0 ? rest : absl::StrCat(Repeated(shape.tasks / nodes + 1, fuller), ",", rest);
}

int64_t WholeOf(const std::string& amount) {
  return DivideUp(ParseMillis(amount).value_or(Quantity()).value, kMilli);
}

int64_t MebibytesOf(const std::string& amount) {
  return DivideUp(ParseUnits(amount).value_or(Quantity()).value, kMebibyte);
}

void AddGroupVariables(const v1::TaskGroup& group, absl::string_view suffix, Variables& variables) {
  const auto add = [&](absl::string_view name, const absl::AlphaNum& value) {
    variables.emplace_back(absl::StrCat("SLURM_", name, suffix), std::string(value.Piece()));
  };
  const v1::Container& container = group.containers(0);
  const v1::Resources& resources = container.resources();
  const Shape shape = ShapeOf(group);
  const Amounts amounts = AmountsOf(container, shape);
  const int64_t cpus =
      DivideUp(amounts.millicores.value_or(shape.tasks_per_replica * kMilli), kMilli);

  if (!suffix.empty()) add("JOB_NUM_NODES", shape.replicas);
  if (group.has_tasks() || group.has_tasks_per_replica()) add("NTASKS", shape.tasks);
  if (group.has_tasks_per_replica()) add("NTASKS_PER_NODE", shape.tasks_per_replica);
  add("TASKS_PER_NODE", TasksPerNode(shape));
  if (!resources.cpu_per_gpu().empty()) {
    add("CPUS_PER_GPU", WholeOf(resources.cpu_per_gpu()));
  } else if (amounts.millicores) {
    add("CPUS_PER_TASK", DivideUp(cpus, shape.tasks_per_replica));
  }
  if (suffix.empty()) add("CPUS_ON_NODE", cpus);
  add("JOB_CPUS_PER_NODE", Repeated(cpus, shape.replicas));

  if (!resources.memory().empty()) add("MEM_PER_NODE", MebibytesOf(resources.memory()));
  if (!resources.memory_per_cpu().empty())
    add("MEM_PER_CPU", MebibytesOf(resources.memory_per_cpu()));
  if (!resources.memory_per_gpu().empty())
    add("MEM_PER_GPU", MebibytesOf(resources.memory_per_gpu()));

  if (amounts.milligpus.value_or(0) == 0) return;
  const int64_t gpus = DivideUp(*amounts.milligpus, kMilli);
  const std::string model = resources.gpu_models().empty() ? "" : resources.gpu_models(0) + ":";
  add("GPUS_ON_NODE", gpus);
  if (HasSpelling(container, spelling::kGpusPerNode))
    add("GPUS_PER_NODE", absl::StrCat(model, gpus));
  if (HasSpelling(container, spelling::kGpus) || !resources.gpus_per_group().empty()) {
    const bool total_given = !resources.gpus_per_group().empty();
    add("GPUS", absl::StrCat(model, total_given ? WholeOf(resources.gpus_per_group())
                                                : gpus * shape.replicas));
  }
  if (HasSpelling(container, spelling::kGpusPerTask) || !resources.gpus_per_task().empty()) {
    add("GPUS_PER_TASK", absl::StrCat(model, DivideUp(gpus, shape.tasks_per_replica)));
  }
}

void AddArrayVariables(const v1::Array& array, Variables& variables) {
  int64_t least = array.indices(0).first();
  int64_t most = least;
  for (const v1::IndexRange& range : array.indices()) {
    least = std::min<int64_t>(least, range.first());
    most = std::max(most, range.first() + (SizeOf(range) - 1) * StepOf(range));
  }
  variables.emplace_back("SLURM_ARRAY_TASK_COUNT", absl::StrCat(SizeOf(array)));
  variables.emplace_back("SLURM_ARRAY_TASK_MIN", absl::StrCat(least));
  variables.emplace_back("SLURM_ARRAY_TASK_MAX", absl::StrCat(most));
  variables.emplace_back("SLURM_ARRAY_TASK_STEP",
                         absl::StrCat(array.indices_size() == 1 ? StepOf(array.indices(0)) : 1));
}

std::string SuffixOf(const v1::Job& job, int group) {
  return job.groups_size() > 1 ? absl::StrCat("_HET_GROUP_", group) : "";
}

absl::string_view ValueOf(const Variables& variables, absl::string_view name,
                          absl::string_view suffix = "") {
  const std::string wanted = absl::StrCat("SLURM_", name, suffix);
  const auto found = std::find_if(variables.begin(), variables.end(),
                                  [&](const auto& each) { return each.first == wanted; });
  return found == variables.end() ? absl::string_view() : found->second;
}

void RestoreGroup(const Variables& variables, absl::string_view suffix, v1::TaskGroup& group) {
  const auto count = [&](absl::string_view name) {
    int32_t value = 0;
    return absl::SimpleAtoi(ValueOf(variables, name, suffix), &value) ? std::max(value, 0) : 0;
  };
  if (count("NTASKS_PER_NODE") > 0) group.set_tasks_per_replica(count("NTASKS_PER_NODE"));
  if (count("NTASKS") > 0 &&
      (!group.has_tasks_per_replica() || ShapeOf(group).tasks != count("NTASKS"))) {
    group.set_tasks(count("NTASKS"));
  }
  v1::Container& container = *group.mutable_containers(0);
  const Shape shape = ShapeOf(group);
  const Amounts amounts = AmountsOf(container, shape);
  if (count("CPUS_PER_TASK") == 0 && amounts.millicores == shape.tasks_per_replica * kMilli) {
    container.mutable_resources()->clear_cpu();  // Slurm's default of one for each task.
  }
  const int64_t per_cpu = count("MEM_PER_CPU") * kMebibyte;
  const int64_t cpus =
      DivideUp(amounts.millicores.value_or(shape.tasks_per_replica * kMilli), kMilli);
  if (per_cpu > 0 && amounts.memory_bytes == SaturatingMultiply(per_cpu, cpus)) {
    container.mutable_resources()->clear_memory();
    container.mutable_resources()->set_memory_per_cpu(FormatBytes(per_cpu));
  }
  for (const auto& [name, form] : {std::pair{"GPUS_PER_NODE", spelling::kGpusPerNode},
                                   {"GPUS", spelling::kGpus},
                                   {"GPUS_PER_TASK", spelling::kGpusPerTask}}) {
    if (count(name) > 0) container.add_spellings(std::string(form));
  }
}

}  // namespace

Variables VariablesOf(const v1::Job& job, int group) {
  Variables variables = {{"SLURM_JOB_NAME", job.name().empty() ? "sbatch" : job.name()}};
  if (!job.queue().empty()) {
    variables.emplace_back("SLURM_JOB_PARTITION", job.queue().substr(0, job.queue().find(',')));
  }
  if (!job.account().empty()) variables.emplace_back("SLURM_JOB_ACCOUNT", job.account());
  if (job.has_array()) AddArrayVariables(job.array(), variables);
  AddGroupVariables(job.groups(0), "", variables);
  if (job.groups_size() == 1) return variables;

  variables.emplace_back("SLURM_HET_SIZE", absl::StrCat(job.groups_size()));
  for (int i = 0; i < job.groups_size(); ++i)
    AddGroupVariables(job.groups(i), SuffixOf(job, i), variables);
  variables.emplace_back("JOBGLOT_GROUP", absl::StrCat(group));
  return variables;
}

bool IsUnprovidedVariable(absl::string_view name) {
  return absl::ConsumePrefix(&name, "SLURM_") &&
         std::none_of(kProvidedNames.begin(), kProvidedNames.end(),
                      [&](absl::string_view start) { return absl::StartsWith(name, start); });
}

void RestoreFields(const Variables& variables, v1::Job& job) {
  // The name counts only if the manifest's own is still the one that was made from it.
  const absl::string_view name = ValueOf(variables, "JOB_NAME");
  const size_t room = std::max<size_t>(job.name().size(), 10);
  if (ToDnsLabel(name, room) == job.name() || ToDnsLabel(name, room + 1) == job.name()) {
    job.set_name(std::string(name));
  }
  if (job.account().empty()) job.set_account(std::string(ValueOf(variables, "JOB_ACCOUNT")));
  for (int i = 0; i < job.groups_size(); ++i)
    RestoreGroup(variables, SuffixOf(job, i), *job.mutable_groups(i));
}

}  // namespace jobglot::slurm
