#include "runtime/replica/follower.h"

#include <algorithm>
#include <cstdint>
#include <string>

#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/replica/admission.h"
#include "runtime/replica/place.h"
#include "runtime/wire/link.h"
#include "runtime/wire/message.h"
#include "runtime/wire/records.h"

namespace jobglot::run {
namespace {

class Follower final : public Router {
 public:
  explicit Follower(Setup& setup) : setup_(setup), place_(setup.place), replica_(setup, *this) {}

  bool Join();
  Outcome Serve();
  void Route(const Message& message) override;

 private:
  void Hear(const Message& message);
  void CheckFirst();
  // Ends the attempt on this replica, without the first.
  void Finish(Outcome outcome);

  Setup& setup_;
  Place& place_;
  Replica replica_;
  Poller poller_;
  Link link_;
  Outcome outcome_;
  bool finished_ = false;
  bool first_is_leaving_ = false;
  int64_t leave_by_ = kNever;
};

void Follower::Route(const Message& message) {
  if (message.type == Type::kLeaving) {
    replica_.Stop();
    leave_by_ = std::min(leave_by_, NowMs() + setup_.settings.grace * 1000 + 2 * kLastWaitMs);
  }
  if (link_.open()) return link_.Send(message);
  if (message.type == Type::kLog || message.type == Type::kCredit) replica_.Deliver(message);
}

bool Follower::Join() {
  Introduction introduction = replica_.Introduce();
  Dialer dialer(place_, introduction);
  Patience patience(place_.wait_ms);
  while (!setup_.was_signalled) {
    replica_.WatchTasks(poller_);
    dialer.Watch(poller_);
    patience.Watch(poller_);
    replica_.WatchCommands(poller_);
    poller_.Wait();
    replica_.Work(poller_);
    if (!setup_.was_signalled && dialer.Work(poller_, link_)) return true;
    if (const char* words = patience.Complaint()) {
      replica_.Say({words, "the first replica, ", place_.hosts[0], ": ", dialer.obstacle()});
      if (patience.exhausted()) break;
    }
  }
  return false;
}

void Follower::Finish(Outcome outcome) {
  finished_ = true;
  outcome_ = outcome;
  link_.Close();
  replica_.Stop();
  replica_.DropClients();
}

void Follower::Hear(const Message& message) {
  if (message.type == Type::kNaming) {
    place_.restarts = message.number;
    Naming naming;
    std::string error;
    if (Decode(message.data, naming) && replica_.Settle(naming, error)) return;
    replica_.Say({error});
    Finish({});
  } else if (message.type == Type::kStop) {
    first_is_leaving_ = message.number != 0;
    replica_.Stop();
  } else if (message.type == Type::kEnd) {
    Finish({message.number, static_cast<Ending>(message.task)});
  } else if (IsForNode(message.type) || IsForClient(message.type)) {
    replica_.Deliver(message);
  }
}

void Follower::CheckFirst() {
  const Outcome lost = {1, setup_.settings.no_requeue ? Ending::kFinal : Ending::kReplicaLost};
  if (NowMs() >= leave_by_ || (!link_.open() && first_is_leaving_)) {
    Finish(lost);
  } else if (!link_.open()) {
    replica_.Say({"the first replica, ", place_.hosts[0], ", was killed, so the job fails"});
    Finish({});
  } else if (NowMs() >= link_.last_heard() + place_.silence_ms) {
    replica_.Say({"the first replica, ", place_.hosts[0], ", has gone silent"});
    link_.Send({Type::kLeaving, place_.node});
    Finish(lost);
  }
}

Outcome Follower::Serve() {
  int64_t next_heartbeat = 0;
  for (bool said_idle = false;;) {
    for (Message message; !finished_ && link_.Next(message);) Hear(message);
    if (!finished_) CheckFirst();
    replica_.WatchTasks(poller_);
    if (replica_.idle()) {
      if (finished_) return outcome_;
      if (!said_idle) link_.Send({Type::kIdle});
      said_idle = true;
    }
    if (NowMs() >= next_heartbeat) {
      link_.Send({Type::kHeartbeat});
      next_heartbeat = NowMs() + place_.silence_ms / kHeartbeatsPerSilence;
    }
    poller_.WakeAt(next_heartbeat);
    if (!finished_) poller_.WakeAt(leave_by_);
    link_.Watch(poller_);
    replica_.WatchCommands(poller_);
    poller_.Wait();
    replica_.Work(poller_);
    link_.Receive(poller_);
  }
}

}  // namespace

Outcome Follow(Setup& setup) {
  Follower follower(setup);
  return follower.Join() ? follower.Serve() : Outcome();
}

}  // namespace jobglot::run
