// The commands that run a program on a node of the job. Each returns the program's exit status, or
// 255 as ssh does if the node cannot be reached. Neither waits for free CPUs.
#ifndef JOBGLOT_RUNTIME_BATCH_RSH_H_
#define JOBGLOT_RUNTIME_BATCH_RSH_H_

#include "runtime/base/text.h"

namespace jobglot::run::batch {

// HOST WORD...: the words are the program and its arguments.
int RemoteCommand(const Words& arguments);

// [FLAG...] HOST WORD...: the words are text for /bin/sh, and flags such as ssh's -x are skipped.
// This is how mpirun starts its daemons.
int RemoteShell(const Words& arguments);

}  // namespace jobglot::run::batch

#endif  // JOBGLOT_RUNTIME_BATCH_RSH_H_
