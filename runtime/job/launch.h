// The tasks that a step starts.
#ifndef JOBGLOT_RUNTIME_JOB_LAUNCH_H_
#define JOBGLOT_RUNTIME_JOB_LAUNCH_H_

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"

namespace jobglot::run {

// Where one of a task's output streams goes.
struct Destination {
  bool to_client = true;  // As Event::kOutput.
  bool to_log = false;    // To the first replica's own log.
  // A file on the task's node, relative to its folder. Tasks and streams may share one.
  std::string file;
};

struct Task {
  int node = 0;
  // A program without a slash is looked for on the task's PATH, and then in its folder. If it
  // cannot be run, the task says why and exits with errno.
  Words command;
  Words variables;     // Changes to Launch::environment: NAME=VALUE sets, and a bare NAME unsets.
  std::string folder;  // Empty for Launch::folder.
  // Standard input is what the client forwards, or else this file on the node, or else empty.
  bool input_from_client = false;
  std::string input_file;
  Destination output, error;
  std::string label;  // Put before each line of both streams. A last line then gets its line break.
};

// A soft limit, as for setrlimit(). It is lowered to the node's hard limit.
struct Limit {
  int resource = 0;
  uint64_t value = 0;
};

inline constexpr char kChannelPort[] = "{channel-port}";

// What the tasks of a step share.
struct Launch {
  // The runtime's folder differs from node to node. Wherever the caller's is named in a variable or
  // an argument, a task gets its own node's. It also gets its own replica's JOBGLOT_RANK.
  Environment environment;
  // The environment is laid over the replica's own, as after a login, rather than replacing it.
  bool over_replica_environment = false;
  std::string folder;
  // Where a task starts, with a message, if its folder is missing. If empty, the task fails.
  std::string fallback_folder;
  int umask = -1;  // -1 for the replica's own.
  std::vector<Limit> limits;
  bool append = false;      // Files are added to rather than replaced.
  bool whole_lines = true;  // Output is held back until its line ends, so that tasks do not mix.
  // Ordinarily, what a node's tasks leave running is killed when the last of them ends. With this
  // it lives until the job ends, and the step lasts until its output is closed, as with ssh.
  bool keep_leftovers = false;
  std::string error_prefix;  // Starts the messages of a task that cannot start.
  std::string pid_variable;  // If not empty, this variable gets the task's process ID.
  // If not empty, each task inherits a socket whose number is in this variable: its channel.
  std::string channel_variable;
  // The node listens on a loopback port for each task, whose number replaces kChannelPort in
  // Task::variables. Each connection is a further channel. Any local process can make one.
  bool channel_port = false;

  // Takes the folder, the umask and the limits from this process.
  void InheritFromCaller();
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_JOB_LAUNCH_H_
