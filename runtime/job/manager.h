// What a cluster manager's part of the runtime tells the core, which knows no manager.
#ifndef JOBGLOT_RUNTIME_JOB_MANAGER_H_
#define JOBGLOT_RUNTIME_JOB_MANAGER_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/base/text.h"
#include "runtime/job/settings.h"
#include "runtime/job/state.h"

namespace jobglot::run {

// Names the replica's private folder in every process of the job. The commands are in its "bin".
inline constexpr char kFolderVariable[] = "JOBGLOT_RUN_FOLDER";

// A program that the runtime becomes when it is called by that name. A link of the name is on the
// job's PATH. `arguments` lacks the name itself, and the result is the exit status.
struct Command {
  const char* name;
  int (*run)(const Words& arguments);
};

struct NodeSize {
  int group = 0;
  int64_t cpus = 1;
  int64_t memory_mb = 0;
  int gpus = 0;
};

// Who gets the signal that warns of the time limit.
enum class Warned : uint8_t { kSteps, kScript, kScriptGroup };

// What the settings ask for.
struct Plan {
  std::vector<NodeSize> nodes;  // At least one, in the order of their groups.
  // A signal, or 0, that is sent so many seconds before the time limit.
  int warning_signal = 0;
  int64_t warning_seconds = 0;
  Warned warned = Warned::kSteps;
};

struct Manager {
  // Called on every replica as it starts.
  bool (*plan)(const Settings& settings, Plan& plan, std::string& error);
  // Called on the first replica before each run of the script, when all nodes are known.
  // `job.variables` holds the replica's environment with the settings applied, and this adds the
  // manager's own. It also sets `job.input`, `job.output` and `job.error` from their patterns.
  void (*prepare)(const Settings& settings, JobState& job);
  // The variable that gets the script's process ID. It may be empty.
  const char* pid_variable;
  std::span<const Command> commands;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_JOB_MANAGER_H_
