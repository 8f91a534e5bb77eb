// Where a replica stands in its job, as its environment tells.
#ifndef JOBGLOT_RUNTIME_REPLICA_PLACE_H_
#define JOBGLOT_RUNTIME_REPLICA_PLACE_H_

#include <cstdint>
#include <string>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/job/settings.h"

namespace jobglot::run {

struct Place {
  int node = 0;  // 0 is the first replica.
  Words hosts;   // Of all nodes. Empty for a replica that is alone.
  int array_index = -1;
  std::string job_id;
  std::string key;
  bool manager_restarts = false;
  int restarts = 0;
  // When the manager began to count the time limit, on NowMs's clock, if it counts it itself.
  int64_t counted_from = kNever;
  int64_t wait_ms = 0;     // For the other replicas to come.
  int64_t silence_ms = 0;  // After which a replica counts as lost.
};

// Also sets the neutral facts in `environment` where the runtime has to, and takes the key out.
bool FindPlace(const Settings& settings, const Plan& plan, Environment& environment, Place& place,
               std::string& error);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_PLACE_H_
