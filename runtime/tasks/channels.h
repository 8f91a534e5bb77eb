// A task's sockets to its client, over which a launcher can serve a protocol such as PMI.
#ifndef JOBGLOT_RUNTIME_TASKS_CHANNELS_H_
#define JOBGLOT_RUNTIME_TASKS_CHANNELS_H_

#include <string>
#include <string_view>

#include "runtime/base/list.h"
#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/job/launch.h"
#include "runtime/tasks/stream.h"

namespace jobglot::run {

class Channels {
 public:
  // Makes what the launch asks for: the task's end of a socket, and a port. Fails with errno.
  bool Open(Uplink& uplink, int task, const Launch& launch, Fd& task_end, int& port);
  void Watch(Poller& poller);
  void Work(const Poller& poller);
  // Empty data closes the channel, once all before it is sent.
  void Send(int number, std::string_view data);
  // Passes on what the task has written, and closes everything.
  void Close();

 private:
  struct Channel {
    Fd socket;
    int number = 0;
    bool closing = false;
    std::string unsent;
  };

  void Add(int number, Fd socket);
  // Returns whether it read something.
  bool Read(Channel& channel);

  Uplink* uplink_ = nullptr;
  int task_ = 0;
  int accepted_ = 0;
  int open_ = 0;
  Fd listener_;
  List<Channel> channels_;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_TASKS_CHANNELS_H_
