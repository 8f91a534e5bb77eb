// The life of a replica, from its command line to its exit status.
#ifndef JOBGLOT_RUNTIME_REPLICA_RUN_H_
#define JOBGLOT_RUNTIME_REPLICA_RUN_H_

#include <string_view>

#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/job/state.h"

namespace jobglot::run {

// What every job gets besides its manager's own commands and variables.
struct Extension {
  // Called on every replica as it starts, with its private folder.
  void (*add_files)(std::string_view folder);
  void (*prepare)(JobState& job);
};

// `arguments` are SETTINGS and all that follows it.
int RunReplica(const Manager& manager, const Extension& extension, const Words& arguments);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_RUN_H_
