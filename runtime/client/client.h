// How a command inside a job, such as srun, asks the job for things. A step goes like this:
//
//   client.Connect(error);
//   do {
//     client.AwaitTurn(shape);
//   } while (!Place(client.job(), shares) || !client.Hold(shares));
//   client.Start(launch, tasks);
//   for (Event event = client.Next(); event.kind != Event::kDone; event = client.Next()) ...
//   client.Flush();
//
// When the client ends, however it does, its tasks are killed and what it holds is freed.
#ifndef JOBGLOT_RUNTIME_CLIENT_CLIENT_H_
#define JOBGLOT_RUNTIME_CLIENT_CLIENT_H_

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/system.h"
#include "runtime/job/launch.h"
#include "runtime/job/state.h"

namespace jobglot::run {

struct Event {
  enum Kind : uint8_t {
    kOutput,   // `task` wrote `data` to the stream `number`, 1 or 2. Labels are already in it.
    kChannel,  // `task` wrote `data` to its channel `number`. Empty data is its end.
    kExit,     // `task` ended, and `number` is its status from wait().
    kSignal,   // This process got the signal `number`, which it catches.
    kTimeout,  // The deadline has come.
    kDone,     // All tasks have ended, and all their output has been delivered.
    kLost,     // The runtime is gone. Nothing more will come.
  };
  Kind kind = kLost;
  int task = 0;  // The position in the tasks given to Start.
  int number = 0;
  std::string_view data;  // It lasts until the next call of Next.
};

// The private folder of the replica that this command runs on.
std::string RuntimeFolder();

class Client {
 public:
  Client();
  ~Client();

  // Reaches this replica's runtime, and fetches job(). Fails outside a job.
  bool Connect(std::string& error);
  const JobState& job() const;
  // The node that this process runs on.
  int here() const;

  // Waits for this client's turn to choose resources, and brings job() up to date. The first turn
  // comes at once. To decline a turn, call this again: the next comes when something has been
  // freed, in the order of arrival. Clients of equal `shape` must decide alike, since one's refusal
  // counts for all. Fails at the deadline (on NowMs's clock), if the job is being stopped, or if a
  // caught signal comes, which Next then gives.
  bool AwaitTurn(std::string_view shape, int64_t deadline = kNever);
  // Holds shares[i] of node i, all or nothing, and numbers the step. `shares` may be short, or
  // empty. Fails if a share is not free; the client then keeps its place. It needs no turn.
  bool Hold(const std::vector<Resources>& shares, int cursor = 0);
  // After Hold: 0 for the job's first step, and so on.
  int step() const;

  // Starts the tasks. Call it once. Without Hold, they hold nothing and take no step's number.
  void Start(const Launch& launch, const std::vector<Task>& tasks);
  // From now on, Next passes what it can read from `fd` to the tasks with `input_from_client`.
  void ForwardInput(int fd);
  // From now on these signals come as events.
  void CatchSignals(std::initializer_list<int> signals);
  Event Next(int64_t deadline = kNever);

  // Signals a task, or with kAllTasks every task. A signal that ends, stops or continues programs
  // also reaches all that the task started. Others, such as SIGUSR1, do not.
  static constexpr int kAllTasks = -1;
  void Signal(int signal, int task = kAllTasks);
  // Channel 0 is the inherited socket, and connections count from 1. Empty data closes it.
  void SendToChannel(int task, int channel, std::string_view data);

  // Writes to `fd`, in order and without blocking. While much is unwritten the tasks' output is
  // held back, but signals and exits still come. A closed pipe raises SIGPIPE, as write() does.
  void Print(int fd, std::string_view data);
  // Blocks until all that was printed is written.
  void Flush();

  // Whether the job is being stopped. The runtime has then signalled every task itself, and this
  // process too, so a SIGTERM should not be passed on.
  bool JobIsStopping();
  // Stops the job and runs it again. Fails if the job may not be requeued.
  bool Requeue();
  // Stops the job, which fails.
  bool Cancel();
  // Signals the script's own process, the tasks of all steps, or both.
  bool SignalJob(int signal, bool script, bool steps);
  // Signals the tasks of one step. Fails if it is not running.
  bool SignalStep(int signal, int step);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_CLIENT_CLIENT_H_
