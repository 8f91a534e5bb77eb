// The programs that srun runs before and after a step, and before and after each task.
#ifndef JOBGLOT_RUNTIME_SLURM_HOOKS_H_
#define JOBGLOT_RUNTIME_SLURM_HOOKS_H_

#include <span>
#include <string>
#include <string_view>

#include "runtime/base/text.h"

namespace jobglot::run::slurm {

// A task with hooks starts as `srun FLAG PROLOG EPILOG COMMAND...`. Either hook may be empty.
inline constexpr char kHooksFlag[] = "--jobglot-task-hooks";
int RunTaskWithHooks(const Words& arguments);

// Runs the program of --prolog or --epilog, if there is one, with the step's command as arguments.
void RunStepHook(std::string_view program, std::span<const std::string> command);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_HOOKS_H_
