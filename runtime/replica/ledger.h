// Which step holds what, and who waits. Clients choose their own resources, one at a time, because
// the rules for that are each manager's own.
#ifndef JOBGLOT_RUNTIME_REPLICA_LEDGER_H_
#define JOBGLOT_RUNTIME_REPLICA_LEDGER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/list.h"
#include "runtime/base/poller.h"
#include "runtime/job/state.h"
#include "runtime/wire/message.h"

namespace jobglot::run {

class Ledger {
 public:
  // It keeps Node::free, Node::steps and the cursor of `job` up to date.
  Ledger(Router& router, JobState& job) : router_(router), job_(job) {}

  void Queue(const Message& request);
  // Returns the step's number, or -1.
  int Hold(const Message& request);
  // Notes that the client starts tasks on the message's node.
  void NoteStart(const Message& start);
  // Frees what the client holds, and tells its nodes.
  void Drop(ClientId client);
  // Tells the clients of the node's tasks that these are lost, and drops its own clients.
  void LoseNode(int node);
  // Signals the tasks of a step, or with -1 of all steps. Returns whether there were any.
  bool Signal(int signal, int step);
  // No further step may begin.
  void Close();
  // Gives the next waiter its turn.
  void Watch(Poller& poller);

 private:
  struct Claim {
    ClientId client = 0;
    std::string shape;
    bool waiting = false;
    // The count of releases when its shape was last found not to fit, or -1 before its first turn.
    int64_t refused_at = -1;
    int step = -1;
    std::vector<Resources> shares;
    std::vector<int> nodes;
  };

  Claim& ClaimOf(ClientId client);
  // `sign` is 1 to give the shares back, and -1 to take them.
  void Book(const std::vector<Resources>& shares, int sign);

  Router& router_;
  JobState& job_;
  List<Claim> claims_;  // In the order of arrival.
  int steps_ = 0;
  int64_t releases_ = 0;
  bool closed_ = false;
  const Claim* turn_ = nullptr;
  int64_t turn_ends_ = 0;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_LEDGER_H_
