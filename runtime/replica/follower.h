// A replica other than the first. It dials the first, and runs the tasks that it is sent.
#ifndef JOBGLOT_RUNTIME_REPLICA_FOLLOWER_H_
#define JOBGLOT_RUNTIME_REPLICA_FOLLOWER_H_

#include "runtime/replica/replica.h"

namespace jobglot::run {

// Takes part in one attempt.
Outcome Follow(Setup& setup);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_FOLLOWER_H_
