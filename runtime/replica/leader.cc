#include "runtime/replica/leader.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/contract.h"
#include "runtime/job/manager.h"
#include "runtime/replica/admission.h"
#include "runtime/replica/replica.h"
#include "runtime/wire/message.h"
#include "runtime/wire/records.h"

namespace jobglot::run {
namespace {

constexpr int kStoppedBySignal = 128 + SIGTERM;
// What the script leaves, such as the tee of `exec > >(tee log)`, often ends by itself by then.
constexpr int kLeftoversWaitMs = 200;
constexpr int kAskerWaitMs = 2000;
// The manager's clock for the time limit may be ahead of ours by so much.
constexpr int64_t kTimeLimitSlackMs = 10'000;

}  // namespace

Leader::Leader(Setup& setup)
    : setup_(setup),
      replica_(setup, *this),
      gate_(setup.place),
      peers_(setup.plan.nodes.size()),
      ledger_(*this, job_) {}

Outcome Leader::Run() {
  Gather();
  // From here on nobody is admitted, so a replacement cannot join an attempt that has begun.
  gate_.Close();
  gathering_ = false;
  if (!stopping_) AwaitNames();
  if (!stopping_) StartScript();
  Supervise();
  Dismiss();
  return outcome_;
}

void Leader::Supervise() {
  const Plan& plan = setup_.plan;
  const int64_t limit = setup_.settings.time_limit;
  const int64_t limit_at =
      limit == 0 || stopping_ ? kNever : setup_.place.counted_from + limit * 1000;
  int64_t warning_at = limit_at == kNever || plan.warning_signal == 0
                           ? kNever
                           : limit_at - plan.warning_seconds * 1000;
  // A script needs a moment to set its traps.
  warning_at = std::max(warning_at, NowMs() + 1000);
  while (!stopping_) {
    poller_.WakeAt(std::min({limit_at, warning_at, asker_deadline_}));
    Turn();
    if (NowMs() >= warning_at) {
      warning_at = kNever;
      Answer({plan.warned == Warned::kSteps ? Type::kSignalStep : Type::kSignalScript, 0, 0,
              plan.warned == Warned::kScriptGroup ? kProcessGroup : -1, plan.warning_signal});
    }
    if (NowMs() >= asker_deadline_) Stop(Ending::kFinal, {});
    if (NowMs() >= limit_at) Stop(Ending::kTimeLimit, {"the job has reached its time limit"});
  }
}

void Leader::Dismiss() {
  const int64_t deadline = NowMs() + setup_.settings.grace * 1000 + kLastWaitMs;
  const auto any_peer = [&](bool count_idle) {
    for (const Peer& peer : peers_) {
      if (peer.present && (count_idle || !peer.idle)) return true;
    }
    return false;
  };
  while (!replica_.idle() || (any_peer(false) && NowMs() < deadline)) {
    if (NowMs() < deadline) poller_.WakeAt(deadline);
    Turn();
  }
  if (!script_finished_ && outcome_.status == 0) outcome_.status = kStoppedBySignal;
  Broadcast({Type::kEnd, 0, 0, static_cast<int>(outcome_.ending), outcome_.status});
  // They close first. Otherwise a pod's network could vanish with the last message under way.
  for (const int64_t end = NowMs() + kLastWaitMs; any_peer(true) && NowMs() < end; Turn()) {
    poller_.WakeAt(end);
  }
}

void Leader::Turn() {
  const Place& place = setup_.place;
  if (NowMs() >= next_heartbeat_) {
    Broadcast({Type::kHeartbeat});
    next_heartbeat_ = NowMs() + place.silence_ms / kHeartbeatsPerSilence;
  }
  if (peers_.size() > 1) poller_.WakeAt(next_heartbeat_);
  replica_.WatchTasks(poller_);
  ledger_.Watch(poller_);
  gate_.Watch(poller_);
  for (Peer& peer : peers_) peer.link.Watch(poller_);
  replica_.WatchCommands(poller_);
  poller_.Wait();
  replica_.Work(poller_);
  gate_.Work(poller_, peers_);
  for (size_t node = 1; node < peers_.size(); ++node) {
    if (peers_[node].present) HearPeer(node);
  }
}

void Leader::HearPeer(int node) {
  Peer& peer = peers_[node];
  peer.link.Receive(poller_);
  for (Message message; peer.link.Next(message);) {
    if (message.type == Type::kIdle) {
      peer.idle = true;
    } else if (message.type == Type::kLeaving) {
      peer.leaving = true;
      if (!gathering_) LoseReplica(node, "was told to stop");
    } else if (!gathering_) {
      Route(message);
    }
  }
  const bool is_silent = NowMs() >= peer.link.last_heard() + setup_.place.silence_ms;
  if (peer.link.open() && !is_silent && !(gathering_ && peer.leaving)) return;
  if (gathering_ && (peer.leaving || is_silent)) {
    // Nothing has run yet, so a replacement can simply take its place.
    peer.link.Send({Type::kEnd, 0, 0, static_cast<int>(Ending::kReplicaLost), 1});
  } else if (peer.link.open()) {
    LoseReplica(node, "has gone silent");
    peer.link.Send({Type::kEnd, 0, 0, static_cast<int>(outcome_.ending), 1});
  } else {
    Stop(Ending::kFinal,
         {"replica ", node, " (", setup_.place.hosts[node], ") was killed, so the job fails"});
  }
  peer.link.Close();
  peer.present = false;
  ledger_.LoseNode(node);
}

void Leader::Broadcast(const Message& message) {
  for (Peer& peer : peers_) peer.link.Send(message);
}

void Leader::Route(const Message& message) {
  const Type type = message.type;
  const uint64_t node = IsForClient(type) ? NodeOf(message.client) : message.node;
  if (node >= peers_.size()) return;
  if (type == Type::kStart) ledger_.NoteStart(message);
  if (type == Type::kLeaving) {
    LoseReplica(0, "was told to stop");
  } else if (type == Type::kExit && message.client == kScriptClient) {
    EndScript(message.number);
  } else if (type == Type::kStart && node != 0 && !peers_[node].present) {
    Route({Type::kNodeDone, message.node, message.client});
  } else if (IsForClient(type) || IsForNode(type) || type == Type::kLog) {
    node == 0 || type == Type::kLog ? replica_.Deliver(message) : peers_[node].link.Send(message);
  } else if (type == Type::kAskState) {
    Route({Type::kState, static_cast<int>(NodeOf(message.client)), message.client, 0, 0,
           Encode(job_)});
  } else if (type == Type::kQueue) {
    ledger_.Queue(message);
  } else if (type == Type::kClientEnded) {
    ledger_.Drop(message.client);
    if (message.client == asker_) Stop(Ending::kFinal, {});
  } else if (IsFromClient(type)) {
    Route({Type::kAnswer, 0, message.client, 0, Answer(message)});
  }
}

int Leader::Answer(const Message& request) {
  switch (request.type) {
    case Type::kAskStopping:
      return stopping_ || asker_deadline_ != kNever;
    case Type::kHold:
      return ledger_.Hold(request);
    case Type::kSignalScript:
      replica_.Deliver({Type::kSignal, 0, kScriptClient, request.task, request.number});
      return 0;
    case Type::kSignalStep:
      return ledger_.Signal(request.number, request.task) || request.task < 0 ? 0 : -1;
    default:
      break;
  }
  const bool requeue = request.type == Type::kRequeue;
  if (requeue && setup_.settings.no_requeue) return -1;
  // A script's trap may ask for a requeue even while the time limit stops it.
  outcome_.ending = requeue ? Ending::kRequeued : Ending::kFinal;
  replica_.Say({requeue ? "the job is requeued" : "the job is cancelled"});
  ledger_.Close();
  asker_ = request.client;
  asker_deadline_ = std::min(asker_deadline_, NowMs() + kAskerWaitMs);
  return 0;
}

void Leader::EndScript(int wait_status) {
  outcome_.status = ShellStatus(wait_status);
  for (const int status : setup_.settings.restart_statuses) {
    if (!WIFEXITED(wait_status) || status != outcome_.status) continue;
    Stop(Ending::kRequeued, {"the job is requeued by the script's status ", status},
         kLeftoversWaitMs);
  }
  if (setup_.statuses_are_reserved && (outcome_.status == contract::kRestartStatus ||
                                       outcome_.status == contract::kStoppedStatus)) {
    replica_.Say({"the script's status ", outcome_.status,
                  " has a meaning of its own here, so it becomes 1"});
    outcome_.status = 1;
  }
  script_finished_ = !stopping_ && asker_deadline_ == kNever;
  Stop(Ending::kFinal, {}, kLeftoversWaitMs);
}

bool Leader::NearTimeLimit() const {
  const int64_t limit_ms = setup_.settings.time_limit * 1000;
  return limit_ms > 0 && setup_.place.counted_from != kNever &&
         NowMs() - setup_.place.counted_from >=
             limit_ms - std::min(kTimeLimitSlackMs, limit_ms / 4);
}

void Leader::LoseReplica(int node, const char* what) {
  if (NearTimeLimit()) return Stop(Ending::kTimeLimit, {"the job has reached its time limit"});
  const Words& hosts = setup_.place.hosts;
  Stop(setup_.settings.no_requeue ? Ending::kFinal : Ending::kReplicaLost,
       {hosts.empty() ? "the job" : Cat({"replica ", node, " (", hosts[node], ")"}), " ", what});
}

void Leader::Stop(Ending ending, Pieces reason, int64_t delay_ms) {
  if (std::exchange(stopping_, true)) return;
  if (asker_deadline_ == kNever) outcome_.ending = ending;
  if (reason.size() > 0) replica_.Say(reason);
  ledger_.Close();
  Broadcast({.type = Type::kStop, .number = outcome_.ending >= Ending::kReplicaLost});
  replica_.Stop(delay_ms);
}

}  // namespace jobglot::run
