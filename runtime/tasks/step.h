// The tasks of one step that run on this node.
#ifndef JOBGLOT_RUNTIME_TASKS_STEP_H_
#define JOBGLOT_RUNTIME_TASKS_STEP_H_

#include <cstddef>
#include <string>

#include "runtime/base/list.h"
#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/job/launch.h"
#include "runtime/tasks/channels.h"
#include "runtime/tasks/spawn.h"
#include "runtime/tasks/stream.h"
#include "runtime/wire/message.h"
#include "runtime/wire/records.h"

namespace jobglot::run {

class Step {
 public:
  // `start` is the client's kStart.
  void Start(Router& router, const Host& host, const Message& start);
  // Takes any later message of the client.
  void Handle(const Message& message);
  // Takes the end of a child, and returns whether it was one of the tasks.
  bool Reap(int pid, int status);
  void Watch(Poller& poller);
  void Work(const Poller& poller);

  // `task` is -1 for all, or kProcessGroup.
  void Signal(int signal, int task);
  // The job is being stopped. From now on the step's processes are left their grace, whatever
  // becomes of their client or their parents.
  void LeaveToJob() { job_is_stopping_ = true; }
  // Stops waiting for output from what the tasks left running.
  void CloseOutput();

  ClientId client() const { return uplink_.client; }
  // The client has been told, and the step can be dropped.
  bool done() const { return done_; }

 private:
  struct Process {
    int task = 0;
    int pid = 0;
    bool running = false;
    Fd input;
    size_t input_sent = 0;  // A position in `input_`.
    Stream output, error;
    Channels channels;
  };

  // Returns what failed, with errno, or nothing.
  std::string StartTask(const Host& host, const NodeLaunch& part, const Task& task,
                        Process& process);
  void LoseClient();
  void FeedInput(Poller& poller);
  std::vector<int> SessionsWithLeftovers() const;
  void AwaitLeftovers(Poller& poller);
  void KillLeftovers();

  Uplink uplink_;
  List<Process> processes_;
  int window_ = 0;
  int running_ = 0;
  int64_t leftovers_due_ = kNever;  // When they are killed, once all tasks have ended.
  bool keep_leftovers_ = false;
  bool job_is_stopping_ = false;
  bool done_ = false;

  std::string input_;  // What the slowest task has yet to get.
  bool input_has_ended_ = false;
  bool owes_input_answer_ = false;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_TASKS_STEP_H_
