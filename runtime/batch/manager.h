// What the scripts of batch managers other than Slurm have in common, as the runtime's core sees
// it. Each manager's own variables and commands are lines of shell that the translators write.
#ifndef JOBGLOT_RUNTIME_BATCH_MANAGER_H_
#define JOBGLOT_RUNTIME_BATCH_MANAGER_H_

#include "runtime/job/manager.h"

namespace jobglot::run::batch {

extern const Manager kManager;

}  // namespace jobglot::run::batch

#endif  // JOBGLOT_RUNTIME_BATCH_MANAGER_H_
