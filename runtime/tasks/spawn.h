// Starting one task's process.
#ifndef JOBGLOT_RUNTIME_TASKS_SPAWN_H_
#define JOBGLOT_RUNTIME_TASKS_SPAWN_H_

#include <sys/resource.h>

#include <string>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"
#include "runtime/job/launch.h"
#include "runtime/wire/records.h"

namespace jobglot::run {

// What a replica gives every task that runs on it.
struct Host {
  std::string folder;       // Its private one.
  Environment environment;  // Its own, with the settings applied.
  Words own_variables;      // NAME=VALUE, which beat those of a client on another node.
  rlimit open_files = {};   // As it was before the runtime raised its own.
};

// The task's ends of its connections. Each is -1 if it has none.
struct TaskEnds {
  int input = -1;
  int output = -1;
  int error = -1;
  int channel = -1;
  int port = 0;
};

// The folder that the task starts in.
const std::string& FolderOf(const Launch& launch, const Task& task);

// Starts the task in a session of its own, with every signal at its default. Returns its process
// ID, or -1 with errno.
int Spawn(const Host& host, const NodeLaunch& part, const Task& task, const TaskEnds& ends);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_TASKS_SPAWN_H_
