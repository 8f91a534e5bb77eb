// The file of srun --multi-prog, whose lines give a command for some of the tasks.
#ifndef JOBGLOT_RUNTIME_SLURM_MULTI_PROG_H_
#define JOBGLOT_RUNTIME_SLURM_MULTI_PROG_H_

#include <cstdint>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/slurm/options.h"

namespace jobglot::run::slurm {

// Checks that the file's text has exactly one command for each task. If `tasks` is zero, the file
// may set it.
bool CheckPrograms(std::string_view text, std::string_view path, int64_t& tasks, Report& report);

// A task's command, with %t and %o filled in. It is empty if the file has none.
Words ProgramOf(std::string_view text, int task);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_MULTI_PROG_H_
