// How the other replicas reach the first, and how each side proves the key to the other.
//
//   first: kChallenge   the job's tag, and a nonce
//   other: kJoin        a nonce, and a proof over both nonces, its node, the element and the port
//   first: kWelcome     a proof over the same, for the other direction
//
// The key itself is never sent. The port is in the proof so that a program on another of the job's
// candidate ports cannot pass the exchange along.
#ifndef JOBGLOT_RUNTIME_REPLICA_ADMISSION_H_
#define JOBGLOT_RUNTIME_REPLICA_ADMISSION_H_

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/base/list.h"
#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/replica/place.h"
#include "runtime/wire/link.h"
#include "runtime/wire/network.h"
#include "runtime/wire/records.h"

namespace jobglot::run {

// Another replica, as the first sees it.
struct Peer {
  Link link;
  Introduction introduction;
  bool present = false;  // It was admitted, and has not been given up.
  bool leaving = false;
  bool idle = false;
};

inline constexpr int kHeartbeatsPerSilence = 8;

// Times the wait for another replica, and the lines about it in the log.
class Patience {
 public:
  explicit Patience(int64_t wait_ms);

  void Watch(Poller& poller) const;
  // The words that go before whom it waits for, when a line is due. Otherwise null.
  const char* Complaint();
  // After a complaint: whether it was the last.
  bool exhausted() const { return next_ == kNever; }

 private:
  int64_t deadline_;
  int64_t next_;
};

// The first replica's side.
class Gate {
 public:
  explicit Gate(const Place& place) : place_(place) {}

  bool Open(std::string& error);
  void Close();
  void Watch(Poller& poller);
  // Admits those who prove the key to their places in `peers`, where these are vacant.
  void Work(const Poller& poller, std::vector<Peer>& peers);
  // How many have claimed to be of this job without its key.
  int refused() const { return refused_; }

 private:
  struct Stranger {
    Link link;
    std::string nonce;
    int64_t deadline = 0;
  };

  void Hear(Stranger& stranger, std::vector<Peer>& peers);

  const Place& place_;
  Fd listener_;
  int port_ = 0;
  List<Stranger> strangers_;  // The oldest comes first.
  int count_ = 0;
  int refused_ = 0;
};

// The side of the other replicas. It tries the candidate ports in turn, again and again.
class Dialer {
 public:
  Dialer(const Place& place, Introduction& introduction)
      : place_(place), introduction_(introduction) {}

  void Watch(Poller& poller);
  // Returns true once this replica is admitted. `link` then has the connection.
  bool Work(const Poller& poller, Link& link);
  // What has stood in the way so far.
  const char* obstacle() const { return obstacle_; }

 private:
  void DialNext();
  void Answer(const Message& challenge);

  const Place& place_;
  Introduction& introduction_;
  Link link_;
  Address address_ = {};
  bool resolved_ = false;
  int tries_ = 0;
  int64_t next_try_ = 0;
  std::string expected_proof_;  // Empty until the challenge is answered.
  const char* obstacle_ = "it does not answer";
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_ADMISSION_H_
