#include "translators/backends/slurm/emulation/variables.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/references.h"
#include "translators/core/shape.h"

namespace jobglot::batch::slurm {
namespace {

// How the names that are provided start, after "SLURM_".
constexpr absl::string_view kProvidedNames =
    "ARRAY_ CLUSTER_NAME CPUS_ DISTRIBUTION EXPORT_ENV GPUS GTIDS HET_SIZE JOBID JOB_CPUS_ "
    "JOB_END_TIME JOB_GID JOB_GPUS JOB_ID JOB_NAME JOB_NODELIST JOB_NUM_NODES JOB_PARTITION "
    "JOB_START_TIME JOB_UID JOB_USER LAUNCH_NODE_IPADDR LOCALID MEM_PER_ NNODES NODEID NODELIST "
    "NPROCS NTASKS PROCID RESTART_COUNT SRUN_COMM_HOST STEP SUBMIT_ TASKS_PER_NODE TASK_PID TRES_";

// A container's CPUs are those of a whole node, and say nothing of a task's.
constexpr absl::string_view kWholeNodeCpus = "slurm:whole-node-cpus";
// The script asked for no such amount, so it has no variable for the one that a site gave it.
constexpr absl::string_view kUnaskedCpus = "slurm:unasked-cpus";
constexpr absl::string_view kUnaskedMemory = "slurm:unasked-memory";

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

// A replica's whole CPUs. Slurm's default is one for each task.
int64_t CpusOf(const v1::TaskGroup& group) {
  const Shape shape = ShapeOf(group);
  const Amounts amounts = AmountsOf(group.containers(0), shape);
  return DivideUp(amounts.millicores.value_or(shape.tasks_per_replica * kMilli), kMilli);
}

// What --cpus-per-task said, if anything.
std::optional<int64_t> CpusPerTaskOf(const v1::TaskGroup& group) {
  const v1::Container& container = group.containers(0);
  const Shape shape = ShapeOf(group);
  const std::optional<int64_t> millicores = AmountsOf(container, shape).millicores;
  const int64_t cpus = DivideUp(millicores.value_or(0), kMilli);
  if (!container.resources().cpu_per_gpu().empty() || HasSpelling(container, kWholeNodeCpus) ||
      !millicores || (HasSpelling(container, kUnaskedCpus) && cpus == shape.tasks_per_replica)) {
    return std::nullopt;
  }
  return DivideUp(cpus, shape.tasks_per_replica);
}

void AddGroupVariables(const v1::TaskGroup& group, const v1::TaskGroup& as_asked,
                       absl::string_view suffix, Variables& variables) {
  const auto add = [&](absl::string_view name, const absl::AlphaNum& value) {
    variables.emplace_back(absl::StrCat("SLURM_", name, suffix), std::string(value.Piece()));
  };
  const v1::Container& container = group.containers(0);
  const v1::Resources& resources = container.resources();
  const Shape shape = ShapeOf(group);
  const Amounts amounts = AmountsOf(container, shape);
  const bool counts_tasks = group.has_tasks() || group.has_tasks_per_replica();
  const bool has_whole_node =
      as_asked.placement().exclusive() || HasSpelling(container, kWholeNodeCpus);
  const std::optional<int64_t> cpus_per_task = CpusPerTaskOf(as_asked);

  add("JOB_NUM_NODES", shape.replicas);
  if (counts_tasks) add("NTASKS", shape.tasks);
  if (group.has_tasks_per_replica()) add("NTASKS_PER_NODE", shape.tasks_per_replica);
  // On a whole node these two depend on its size, and the runtime works out what is missing.
  if (counts_tasks || !has_whole_node) add("TASKS_PER_NODE", TasksPerNode(shape));
  if (!group.placement().exclusive()) {
    add("JOB_CPUS_PER_NODE", Repeated(CpusOf(group), shape.replicas));
  }
  if (cpus_per_task) add("CPUS_PER_TASK", *cpus_per_task);
  if (!resources.cpu_per_gpu().empty()) add("CPUS_PER_GPU", WholeOf(resources.cpu_per_gpu()));

  if (!resources.memory().empty() && !HasSpelling(container, kUnaskedMemory)) {
    add("MEM_PER_NODE", MebibytesOf(resources.memory()));
  }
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

// One group's variables, by their names after "SLURM_".
struct GroupVariables {
  absl::string_view Text(absl::string_view name) const { return ValueOf(all, name, suffix); }

  // The number at the end of "2" or "a100:2". Zero if there is none.
  int32_t Count(absl::string_view name) const {
    const absl::string_view text = Text(name);
    int32_t value = 0;
    return absl::SimpleAtoi(text.substr(text.rfind(':') + 1), &value) ? std::max(value, 0) : 0;
  }

  const Variables& all;
  std::string suffix;
};

void RestoreGpus(const GroupVariables& variables, v1::Container& container) {
  for (const auto& [name, form] : {std::pair{"GPUS_PER_NODE", spelling::kGpusPerNode},
                                   {"GPUS", spelling::kGpus},
                                   {"GPUS_PER_TASK", spelling::kGpusPerTask}}) {
    if (variables.Count(name) == 0 || container.resources().gpus().empty()) continue;
    container.add_spellings(std::string(form));
    const absl::string_view text = variables.Text(name);
    if (const size_t colon = text.rfind(':'); colon != absl::string_view::npos && colon > 0 &&
                                              container.resources().gpu_models().empty()) {
      container.mutable_resources()->add_gpu_models(std::string(text.substr(0, colon)));
    }
  }
}

// A count of GPUs for each task, or for all nodes, that does not give every node the same.
void RestoreUnevenGpus(const GroupVariables& variables, int64_t gpus, v1::TaskGroup& group) {
  const Shape shape = ShapeOf(group);
  const int64_t per_task = variables.Count("GPUS_PER_TASK");
  const int64_t total = variables.Count("GPUS");
  v1::Container& container = *group.mutable_containers(0);
  if (gpus == 0 || container.spellings_size() != 1) return;
  if (!HasEvenTasks(group) && per_task * shape.tasks_per_replica == gpus) {
    container.mutable_resources()->set_gpus_per_task(absl::StrCat(per_task));
  } else if (shape.replicas > 1 && DivideUp(total, shape.replicas) == gpus) {
    container.mutable_resources()->set_gpus_per_group(absl::StrCat(total));
  } else {
    return;
  }
  container.mutable_resources()->clear_gpus();
  container.clear_spellings();
}

void RestoreCpus(const GroupVariables& variables, int64_t gpus, v1::TaskGroup& group) {
  v1::Container& container = *group.mutable_containers(0);
  if (container.resources().cpu().empty()) return;
  const Shape shape = ShapeOf(group);
  const int64_t cpus = CpusOf(group);
  const int64_t per_task = variables.Count("CPUS_PER_TASK");
  const int64_t per_gpu = variables.Count("CPUS_PER_GPU");
  if (per_gpu > 0 && SaturatingMultiply(per_gpu, gpus) == cpus) {
    container.mutable_resources()->clear_cpu();
    container.mutable_resources()->set_cpu_per_gpu(absl::StrCat(per_gpu));
  } else if (per_task == 0 && cpus == shape.tasks_per_replica) {
    container.mutable_resources()->clear_cpu();
    if (AmountsOf(container, shape).millicores) container.add_spellings(std::string(kUnaskedCpus));
  } else if (!HasEvenTasks(group) && per_task * shape.tasks_per_replica == cpus) {
    container.mutable_resources()->clear_cpu();
    container.mutable_resources()->set_cpu_per_task(absl::StrCat(per_task));
  } else if (per_task != DivideUp(cpus, shape.tasks_per_replica) &&
             variables.Text("JOB_CPUS_PER_NODE") == Repeated(cpus, shape.replicas)) {
    container.add_spellings(std::string(kWholeNodeCpus));
  }
}

void RestoreGroup(const GroupVariables& variables, v1::TaskGroup& group) {
  const int32_t tasks = variables.Count("NTASKS");
  if (const int32_t each = variables.Count("NTASKS_PER_NODE")) group.set_tasks_per_replica(each);
  if (tasks > 0 && (!group.has_tasks_per_replica() || ShapeOf(group).tasks != tasks)) {
    group.set_tasks(tasks);
  }
  v1::Container& container = *group.mutable_containers(0);
  const Amounts amounts = AmountsOf(container, ShapeOf(group));
  const int64_t gpus = DivideUp(amounts.milligpus.value_or(0), kMilli);
  RestoreGpus(variables, container);
  RestoreUnevenGpus(variables, gpus, group);
  RestoreCpus(variables, gpus, group);
  const auto is_memory = [&](int64_t each, int64_t count) {
    return each > 0 && amounts.memory_bytes == SaturatingMultiply(each, count);
  };
  if (const int64_t each = variables.Count("MEM_PER_CPU") * kMebibyte;
      is_memory(each, CpusOf(group))) {
    container.mutable_resources()->clear_memory();
    container.mutable_resources()->set_memory_per_cpu(FormatBytes(each));
  } else if (const int64_t per_gpu = variables.Count("MEM_PER_GPU") * kMebibyte;
             is_memory(per_gpu, gpus)) {
    container.mutable_resources()->clear_memory();
    container.mutable_resources()->set_memory_per_gpu(FormatBytes(per_gpu));
  } else if (!container.resources().memory().empty() && variables.Text("MEM_PER_NODE").empty() &&
             each == 0 && per_gpu == 0) {
    container.add_spellings(std::string(kUnaskedMemory));
  }
}

}  // namespace

Variables VariablesOf(const v1::Job& job, const v1::Job* as_asked) {
  const auto& asked = (as_asked == nullptr ? job : *as_asked).groups();
  constexpr size_t kUsualCount = 12;
  Variables variables;
  variables.reserve(kUsualCount);
  variables.emplace_back("SLURM_JOB_NAME", job.name().empty() ? "sbatch" : job.name());
  if (!job.queue().empty()) {
    variables.emplace_back("SLURM_JOB_PARTITION", job.queue().substr(0, job.queue().find(',')));
  }
  if (!job.account().empty()) variables.emplace_back("SLURM_JOB_ACCOUNT", job.account());
  if (!job.submit_directory().empty() &&
      job.submit_directory() != job.groups(0).containers(0).working_directory()) {
    variables.emplace_back("SLURM_SUBMIT_DIR", job.submit_directory());
  }
  if (job.has_array()) AddArrayVariables(job.array(), variables);
  AddGroupVariables(job.groups(0), asked[0], "", variables);
  if (job.groups_size() == 1) return variables;

  variables.emplace_back("SLURM_HET_SIZE", absl::StrCat(job.groups_size()));
  for (int i = 0; i < job.groups_size(); ++i)
    AddGroupVariables(job.groups(i), asked[i], SuffixOf(job, i), variables);
  return variables;
}

bool IsUnprovidedVariable(absl::string_view name) {
  return absl::ConsumePrefix(&name, "SLURM_") &&
         absl::c_none_of(absl::StrSplit(kProvidedNames, ' '),
                         [&](absl::string_view start) { return absl::StartsWith(name, start); });
}

bool IsSizeVariable(absl::string_view name) {
  return absl::StartsWith(name, "SLURM_JOB_NUM_NODES") ||
         absl::StartsWith(name, "SLURM_TASKS_PER_NODE") ||
         absl::StartsWith(name, "SLURM_JOB_CPUS_PER_NODE") || name == "SLURM_HET_SIZE";
}

void AddVariables(const Variables& variables, v1::Container& container) {
  absl::flat_hash_set<std::string> own;
  for (const v1::EnvVar& variable : container.env()) own.insert(variable.name());
  for (const auto& [name, value] : variables) {
    if (own.contains(name)) continue;
    v1::EnvVar& variable = *container.add_env();
    variable.set_name(name);
    variable.set_value(container.expand_references() ? EscapeReferences(value) : value);
  }
}

void RestoreFields(const Variables& variables, v1::Job& job) {
  // The name counts only if the manifest's own is still the one that was made from it.
  const absl::string_view name = ValueOf(variables, "JOB_NAME");
  const size_t room = std::max<size_t>(job.name().size(), 10);
  if (ToDnsLabel(name, room) == job.name() || ToDnsLabel(name, room + 1) == job.name()) {
    job.set_name(std::string(name));
  } else if (name == "sbatch" && job.name() == "job") {
    job.clear_name();
  }
  if (job.queue().empty()) job.set_queue(std::string(ValueOf(variables, "JOB_PARTITION")));
  if (const absl::string_view folder = ValueOf(variables, "SUBMIT_DIR");
      absl::StartsWith(folder, "/")) {
    job.set_submit_directory(std::string(folder));
  }
  if (job.account().empty()) job.set_account(std::string(ValueOf(variables, "JOB_ACCOUNT")));
  for (int i = 0; i < job.groups_size(); ++i)
    RestoreGroup({variables, SuffixOf(job, i)}, *job.mutable_groups(i));
}

}  // namespace jobglot::batch::slurm
