// The life of a replica, from its command line to its exit status.
#ifndef JOBGLOT_RUNTIME_REPLICA_RUN_H_
#define JOBGLOT_RUNTIME_REPLICA_RUN_H_

#include <span>

#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/job/state.h"

namespace jobglot::run {

// What every job gets besides its manager's own commands and variables.
struct Extension {
  std::span<const Command> commands;
  void (*prepare)(JobState& job);
};

// `arguments` are SETTINGS and all that follows it.
int RunReplica(const Manager& manager, const Extension& extension, const Words& arguments);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_RUN_H_
