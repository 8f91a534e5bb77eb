// One of a task's output streams, on its way from the task's pipe.
#ifndef JOBGLOT_RUNTIME_TASKS_STREAM_H_
#define JOBGLOT_RUNTIME_TASKS_STREAM_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/outlet.h"
#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/job/launch.h"
#include "runtime/wire/message.h"

namespace jobglot::run {

// How a step's tasks on one node reach their client.
struct Uplink {
  // Sends a message, and takes its data's size off the credit.
  void Send(Type type, int task, int number, std::string_view data = {});

  Router* router = nullptr;
  ClientId client = 0;
  int node = 0;
  int64_t credit = 0;  // Nothing is read from tasks while it is used up.
  bool client_is_gone = false;
  bool log_for_client = false;  // What a client that is gone would have got goes to the log.
};

class Stream {
 public:
  // Makes the pipe, and gives the task's end in `task_end` unless the output goes nowhere. `path`
  // is the destination's file. Fails with errno.
  bool Open(const Destination& destination, const std::string& path, const Launch& launch,
            Fd& task_end);
  // `number` is 1 for standard output and 2 for standard error.
  void Describe(Uplink& uplink, int task, int number, std::string_view label);

  void Watch(Poller& poller);
  void Work(const Poller& poller);
  // Passes on what is in the pipe now, with or without credit.
  void Drain();
  // Drains, and stops reading.
  void Close();

  bool open() const { return static_cast<bool>(pipe_); }
  bool finished() const { return !open() && file_queue_.empty(); }

 private:
  // Returns how much it read.
  int Read();
  void PassOn(std::string_view data);
  void PassOnHeld();

  Uplink* uplink_ = nullptr;
  int task_ = 0;
  int number_ = 0;
  bool to_client_ = false;
  bool to_log_ = false;
  bool whole_lines_ = false;
  bool in_line_ = false;  // What was last passed on did not end its line.
  Fd pipe_;
  Fd file_;
  std::string path_;
  Outlet file_queue_;
  std::string label_;
  std::string held_;  // The start of a line.
  int64_t held_until_ = kNever;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_TASKS_STREAM_H_
