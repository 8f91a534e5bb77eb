// What a running job consists of. No manager's terms appear here.
#ifndef JOBGLOT_RUNTIME_JOB_STATE_H_
#define JOBGLOT_RUNTIME_JOB_STATE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"

namespace jobglot::run {

inline constexpr int kMostNodes = 16384;
inline constexpr int kMostGpusOnNode = 64;

// An amount of one node's resources.
struct Resources {
  int64_t cpus = 0;
  int64_t memory_mb = 0;
  uint64_t gpus = 0;  // Bit i stands for Node::gpus[i].
};

// One replica. Its number is its position in JobState::nodes, where groups follow each other.
struct Node {
  std::string name;     // It resolves on every replica, and `hostname` prints it there.
  std::string address;  // An IPv4 or IPv6 address, in digits.
  int group = 0;
  Words gpus;  // The devices, as CUDA_VISIBLE_DEVICES names them on that node.
  Resources total;
  Resources free;  // What no step holds.
  int steps = 0;   // How many steps hold something here.
};

struct JobState {
  // Seven digits, hashed from the submission's ID. All elements of an array have the same.
  int64_t id = 0;
  int array_index = -1;  // -1 outside an array.
  int restarts = 0;
  bool may_requeue = true;
  int64_t start_time = 0;  // Seconds since 1970.
  int64_t time_limit = 0;  // Seconds, or 0 for none.
  std::vector<Node> nodes;
  int cursor = 0;  // What the latest step left for the next, such as the node to start from.

  // The rest is set once the script starts.
  Environment variables;  // The script's environment at that moment.
  std::string command;    // The script's file, or the program.
  std::string folder;
  std::string input, output, error;  // The script's files. Each may be empty.
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_JOB_STATE_H_
