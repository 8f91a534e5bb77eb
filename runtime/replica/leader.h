// The first replica. It gathers the others, runs the script, passes every message on, and decides
// how the job ends.
#ifndef JOBGLOT_RUNTIME_REPLICA_LEADER_H_
#define JOBGLOT_RUNTIME_REPLICA_LEADER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/replica/admission.h"
#include "runtime/replica/ledger.h"
#include "runtime/replica/replica.h"
#include "runtime/wire/message.h"

namespace jobglot::run {

class Leader final : public Router {
 public:
  explicit Leader(Setup& setup);

  // Leads one attempt.
  Outcome Run();
  void Route(const Message& message) override;

 private:
  // The stages of an attempt, in their order. The first three are in leader_start.cc.
  void Gather();
  void AwaitNames();
  void StartScript();
  void Supervise();
  void Dismiss();

  void DescribeNodes();
  void ListAbsent(const char* complaint);

  // Waits once, and deals with all that has happened.
  void Turn();
  void HearPeer(int node);
  void Broadcast(const Message& message);
  // Returns the number for the kAnswer.
  int Answer(const Message& request);
  void EndScript(int wait_status);
  // A replica was told to stop or has gone silent, as `what` says.
  void LoseReplica(int node, const char* what);
  bool NearTimeLimit() const;
  // Ends all processes of all replicas. Only the first call counts, and says why.
  void Stop(Ending ending, Pieces reason, int64_t delay_ms = 0);

  Setup& setup_;
  Replica replica_;
  Poller poller_;
  Gate gate_;
  std::vector<Peer> peers_;  // By node. The first stands for this replica, and has no link.
  JobState job_;
  Ledger ledger_;
  std::string added_hosts_;
  bool needs_dns_ = false;

  int64_t next_heartbeat_ = 0;
  bool gathering_ = true;
  bool stopping_ = false;
  bool script_finished_ = false;  // By itself, before anything stopped it.
  // A client that asks for the job's end gets to finish first.
  ClientId asker_ = kScriptClient;
  int64_t asker_deadline_ = kNever;
  Outcome outcome_;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_LEADER_H_
