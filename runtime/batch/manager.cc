#include "runtime/batch/manager.h"

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/batch/rsh.h"
#include "runtime/contract.h"
#include "runtime/job/manager.h"
#include "runtime/job/settings.h"
#include "runtime/job/state.h"
#include "runtime/mpi/mpi.h"
// The contract writes counts, signals and file names in sbatch's notation for every manager.
#include "runtime/slurm/notation.h"

namespace jobglot::run::batch {
namespace {

// A node's slots are its `cpus`. Nothing holds them, and only mpirun is told of them.
bool PlanNodes(const Settings& settings, Plan& plan, std::string& error) {
  std::string_view groups = settings.nodes.empty() ? "1" : settings.nodes.c_str();
  for (int group = 0; !groups.empty(); ++group) {
    int64_t left = ParseNumber(ConsumeUntil(groups, ',')).value_or(0);
    do {
      const int node = plan.nodes.size();
      const int64_t slots = slurm::CountAt(settings.slots, node, settings.slots.empty() ? 1 : 0);
      if (left < 1 || node == kMostNodes || slots < 1 || slots > contract::kMostSlots) {
        return Fail(error, {"--nodes must be from 1 to ", kMostNodes, ", and --slots from 1 to ",
                            contract::kMostSlots, " for each node"});
      }
      plan.nodes.push_back({group, slots});
    } while (--left > 0);
  }
  plan.warned = Warned::kScriptGroup;
  return slurm::PlanWarning(settings.signal, plan, error);
}

void SetFacts(const Settings& settings, JobState& job) {
  Environment& variables = job.variables;
  Words names;
  Words first_group;
  for (const Node& node : job.nodes) {
    AddWord(names, {node.name});
    if (node.group == 0) AddWord(first_group, {node.name});
  }
  variables.Set("JOBGLOT_HOSTS", Join(first_group, ","));
  variables.Set("JOBGLOT_ALL_HOSTS", Join(names, ","));
  variables.Set(contract::kJobIdVariable, job.id);
  variables.Set("JOBGLOT_RESTART_COUNT", job.restarts);
  // ExpandFileName reads its fields under Slurm's names, which the script must not get.
  Environment fields;
  fields.Set("SLURM_JOB_ID", job.id);
  fields.Set("SLURMD_NODENAME", names[0]);
  fields.Set("SLURM_JOB_USER", UserName());
  if (job.array_index >= 0) {
    variables.Set("JOBGLOT_ARRAY_INDEX", job.array_index);
    fields.Set("SLURM_ARRAY_TASK_ID", job.array_index);
  }
  slurm::NameScriptFiles(settings, fields, job);
}

constexpr Command kBatchCommands[] = {
    {contract::kRemoteCommand, RemoteCommand},
    {mpi::kRemoteShell, RemoteShell},
};

}  // namespace

constinit const Manager kManager = {PlanNodes, SetFacts, "", kBatchCommands};

}  // namespace jobglot::run::batch
