#include "runtime/replica/admission.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <string_view>
#include <utility>

#include "runtime/base/text.h"
#include "runtime/wire/hmac.h"
#include "runtime/wire/message.h"
#include "runtime/wire/resolver.h"

namespace jobglot::run {
namespace {

// Below the ephemeral ports, Kubernetes' node ports and torchrun's, and above Lightning's.
constexpr int kLowestPort = 25000;
constexpr int kPortRange = 4400;
constexpr int kCandidatePorts = 6;

constexpr int kMostStrangers = 512;
constexpr int kStrangerPatienceMs = 20'000;
constexpr int kChallengePatienceMs = 3000;
constexpr int kLongestPauseMs = 1000;
constexpr int kFirstComplaintMs = 15'000;
constexpr int kComplaintIntervalMs = 120'000;

int CandidatePort(const Place& place, int number) {
  return kLowestPort +
         HmacNumber(place.job_id, Cat({"port ", place.array_index, " ", number})) % kPortRange;
}

// Tells this job from others on the same host. Its text holds the protocol's version.
std::string JobTag(const Place& place) {
  return Hmac(place.job_id, Cat({"jobglot-run 1 ", place.array_index}));
}

std::string Proof(const Place& place, const char* speaker, int node, int port, Pieces exchange) {
  return Hmac(place.key, Cat({speaker, " ", node, " ", port, " ", JobTag(place), Cat(exchange)}));
}

Fd ListenAt(const Place& place, int port) {
  // Given an address, it listens nowhere else. A name may resolve otherwise here than for the rest.
  if (Address given; given.Parse(place.hosts[0])) {
    Fd listener = Listen(given.WithPort(port));
    if (listener || errno == EADDRINUSE) return listener;
  }
  Fd listener = Listen(Address::Any(AF_INET6).WithPort(port));
  if (listener || errno == EADDRINUSE) return listener;
  return Listen(Address::Any(AF_INET).WithPort(port));
}

}  // namespace

Patience::Patience(int64_t wait_ms)
    : deadline_(NowMs() + wait_ms), next_(std::min(deadline_, NowMs() + kFirstComplaintMs)) {}

void Patience::Watch(Poller& poller) const { poller.WakeAt(next_); }

const char* Patience::Complaint() {
  const int64_t now = NowMs();
  if (now < next_) return nullptr;
  next_ = now >= deadline_ ? kNever : std::min(deadline_, now + kComplaintIntervalMs);
  return exhausted() ? "JOBGLOT_WAIT_SECONDS has passed without " : "waiting for ";
}

bool Gate::Open(std::string& error) {
  for (int number = 0; number < kCandidatePorts; ++number) {
    port_ = CandidatePort(place_, number);
    listener_ = ListenAt(place_, port_);
    if (listener_) return true;
  }
  return Fail(error, {"cannot listen on port ", port_, " or the job's other ports: ", LastError()});
}

void Gate::Close() {
  listener_.Close();
  strangers_.clear();
}

void Gate::Watch(Poller& poller) {
  count_ -= strangers_.remove_if([](const Stranger& each) { return !each.link.open(); });
  poller.Watch(listener_.get(), POLLIN);
  for (Stranger& stranger : strangers_) {
    stranger.link.Watch(poller);
    poller.WakeAt(stranger.deadline);
  }
}

void Gate::Work(const Poller& poller, std::vector<Peer>& peers) {
  // The oldest make room, so that those who never speak keep nobody out.
  for (int surplus = count_ - kMostStrangers; Stranger & stranger : strangers_) {
    stranger.link.Receive(poller);
    Hear(stranger, peers);
    if (surplus-- > 0 || NowMs() >= stranger.deadline) stranger.link.Close();
  }
  for (int batch = 0; batch < kMostStrangers / 8 && poller.Ready(listener_.get()); ++batch) {
    Fd socket = Accept(listener_);
    if (!socket) break;
    Stranger& stranger = AddLast(strangers_);
    ++count_;
    stranger.link.Open(std::move(socket), Link::kStrangerLimit);
    stranger.nonce = RandomBytes(kDigestSize);
    stranger.deadline = NowMs() + kStrangerPatienceMs;
    stranger.link.Send({.type = Type::kChallenge, .data = Cat({JobTag(place_), stranger.nonce})});
  }
}

void Gate::Hear(Stranger& stranger, std::vector<Peer>& peers) {
  Message join;
  if (!stranger.link.Next(join)) return;
  if (join.type != Type::kJoin || join.data.size() < 2 * kDigestSize) return stranger.link.Close();
  const std::string_view signed_part = join.data.substr(kDigestSize);
  const auto proof_of = [&](const char* speaker) {
    return Proof(place_, speaker, join.node, port_, {stranger.nonce, signed_part});
  };
  if (!SameDigest(join.data.substr(0, kDigestSize), proof_of("other"))) {
    ++refused_;
  } else if (join.node > 0 && std::cmp_less(join.node, peers.size()) && !peers[join.node].present) {
    Peer& peer = peers[join.node];
    // In place, which takes a fraction of the code that an assignment does.
    std::destroy_at(&peer);
    std::construct_at(&peer);
    peer.present = Decode(signed_part.substr(kDigestSize), peer.introduction);
    if (!peer.present) return stranger.link.Close();
    const std::string proof = proof_of("first");
    peer.link.Adopt(stranger.link);
    peer.link.Send({.type = Type::kWelcome, .data = proof});
  }
  stranger.link.Close();
}

void Dialer::DialNext() {
  const int round = tries_ / kCandidatePorts;
  const int number = tries_++ % kCandidatePorts;
  // A new pod's name comes late, and an old address may linger, so it is asked for again and again.
  if (number == 0 || !resolved_) {
    const std::vector<Address> addresses = Resolve(place_.hosts[0]);
    resolved_ = !addresses.empty();
    if (resolved_) address_ = addresses[round % addresses.size()];
    if (!resolved_) obstacle_ = "its name does not resolve";
    if (!resolved_) tries_ = (round + 1) * kCandidatePorts;
  }
  expected_proof_.clear();
  address_ = address_.WithPort(CandidatePort(place_, number));
  link_.Open(resolved_ ? Dial(address_) : Fd(), Link::kStrangerLimit);
  const bool ends_round = tries_ % kCandidatePorts == 0;
  next_try_ = NowMs() + (ends_round ? std::min(10 + round * 20, kLongestPauseMs) : 0);
}

void Dialer::Watch(Poller& poller) {
  if (!link_.open() && NowMs() >= next_try_) DialNext();
  link_.Watch(poller);
  // After its answer it waits longer, since the first may already count it as present.
  const int64_t patience = expected_proof_.empty() ? kChallengePatienceMs : kStrangerPatienceMs;
  poller.WakeAt(link_.open() ? link_.last_heard() + patience : next_try_);
  if (link_.open() && NowMs() >= link_.last_heard() + patience) {
    link_.Close();
    resolved_ = false;
  }
}

void Dialer::Answer(const Message& challenge) {
  if (challenge.data.size() != 2 * kDigestSize || !challenge.data.starts_with(JobTag(place_))) {
    return link_.Close();
  }
  introduction_.address = Address::Of(link_.fd()).Text();
  introduction_.address_of_first = address_.Text();
  introduction_.age_ms = place_.counted_from == kNever ? -1 : NowMs() - place_.counted_from;
  const std::string signed_part = Cat({RandomBytes(kDigestSize), Encode(introduction_)});
  const auto proof_of = [&](const char* speaker) {
    return Proof(place_, speaker, place_.node, address_.port(),
                 {challenge.data.substr(kDigestSize), signed_part});
  };
  expected_proof_ = proof_of("first");
  obstacle_ = "it refuses this replica's key or rank";
  link_.Send(
      {.type = Type::kJoin, .node = place_.node, .data = Cat({proof_of("other"), signed_part})});
}

bool Dialer::Work(const Poller& poller, Link& link) {
  link_.Receive(poller);
  Message message;
  if (!link_.Next(message)) return false;
  if (message.type == Type::kChallenge && expected_proof_.empty()) {
    Answer(message);
    return false;
  }
  if (message.type == Type::kWelcome && !expected_proof_.empty() &&
      SameDigest(message.data, expected_proof_)) {
    link.Adopt(link_);
    return true;
  }
  link_.Open(Fd(), 0);
  return false;
}

}  // namespace jobglot::run
