// The tasks of a step that has its place: their commands, variables and streams.
#ifndef JOBGLOT_RUNTIME_SLURM_TASKS_H_
#define JOBGLOT_RUNTIME_SLURM_TASKS_H_

#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/client/client.h"
#include "runtime/job/launch.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/step.h"

namespace jobglot::run::slurm {

struct StepTasks {
  Launch launch;
  std::vector<Task> tasks;  // In the order of SLURM_PROCID.
  // Where srun writes the standard output of task i, at 2 * i, and its standard error after that.
  std::vector<int> outlets;
  int input = 0;  // What srun passes to the tasks.
};

// `environment` is srun's own. Opens the files that srun itself reads and writes, which stay open
// until it ends.
bool MakeTasks(const Step& step, const Environment& environment, const Client& client,
               StepTasks& made, Report& report);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_TASKS_H_
