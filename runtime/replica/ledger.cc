#include "runtime/replica/ledger.h"

#include <cstddef>
#include <utility>

#include "runtime/base/system.h"
#include "runtime/wire/records.h"

namespace jobglot::run {
namespace {

// A client that has been suspended holds up the others no longer than this.
constexpr int kTurnMs = 2000;

bool Fits(const Resources& share, const Resources& free) {
  return share.cpus >= 0 && share.cpus <= free.cpus && share.memory_mb >= 0 &&
         share.memory_mb <= free.memory_mb && (share.gpus & ~free.gpus) == 0;
}

}  // namespace

Ledger::Claim& Ledger::ClaimOf(ClientId client) {
  for (Claim& claim : claims_) {
    if (claim.client == client) return claim;
  }
  Claim& claim = AddLast(claims_);
  claim.client = client;
  return claim;
}

void Ledger::Queue(const Message& request) {
  Claim& claim = ClaimOf(request.client);
  if (turn_ == &claim) {
    turn_ = nullptr;
    // Otherwise every release would wake each of a thousand equal waiters.
    for (Claim& other : claims_) {
      if (other.refused_at >= 0 && other.shape == claim.shape) other.refused_at = claim.refused_at;
    }
  }
  claim.shape = request.data;
  claim.waiting = true;
}

void Ledger::Book(const std::vector<Resources>& shares, int sign) {
  for (size_t i = 0; i < shares.size(); ++i) {
    Node& node = job_.nodes[i];
    const Resources& share = shares[i];
    node.free.cpus += sign * share.cpus;
    node.free.memory_mb += sign * share.memory_mb;
    node.free.gpus ^= share.gpus;
    if (share.cpus != 0 || share.memory_mb != 0 || share.gpus != 0) node.steps -= sign;
  }
}

int Ledger::Hold(const Message& request) {
  Claim& claim = ClaimOf(request.client);
  if (turn_ == &claim) turn_ = nullptr;
  claim.waiting = false;
  claim.refused_at = -1;  // If its choice is out of date, it gets another turn at once.
  std::vector<Resources> shares;
  if (closed_ || claim.step >= 0 || !Decode(request.data, shares)) return -1;
  for (size_t i = 0; i < shares.size(); ++i) {
    if (i >= job_.nodes.size() || !Fits(shares[i], job_.nodes[i].free)) return -1;
  }
  Book(shares, -1);
  claim.shares.swap(shares);
  job_.cursor = request.number;
  return claim.step = steps_++;
}

void Ledger::NoteStart(const Message& start) { ClaimOf(start.client).nodes.push_back(start.node); }

void Ledger::Drop(ClientId client) {
  const Claim& claim = ClaimOf(client);
  if (turn_ == &claim) turn_ = nullptr;
  for (const int node : claim.nodes) router_.Route({Type::kGone, node, client});
  Book(claim.shares, 1);
  if (!claim.shares.empty()) ++releases_;
  claims_.remove_if([&](const Claim& each) { return each.client == client; });
}

void Ledger::LoseNode(int node) {
  for (auto next = claims_.begin(); next != claims_.end();) {
    const ClientId client = next++->client;
    if (std::cmp_equal(NodeOf(client), node)) {
      Drop(client);
    } else {
      router_.Route({Type::kNodeDone, node, client});
    }
  }
}

bool Ledger::Signal(int signal, int step) {
  bool found = false;
  for (const Claim& claim : claims_) {
    // Tasks that are no step, such as a remote shell, belong to whatever started them.
    if (claim.step < 0 || (step >= 0 && claim.step != step)) continue;
    for (const int node : claim.nodes)
      router_.Route({Type::kSignal, node, claim.client, -1, signal});
    found = true;
  }
  return found;
}

void Ledger::Close() { closed_ = true; }

void Ledger::Watch(Poller& poller) {
  if (turn_ != nullptr && NowMs() >= turn_ends_) turn_ = nullptr;
  for (Claim& claim : claims_) {
    if (!claim.waiting) continue;
    if (closed_) {
      claim.waiting = false;
      router_.Route({.type = Type::kTurn, .client = claim.client});
    } else if (turn_ == nullptr && claim.refused_at < releases_) {
      Vacancies vacancies;
      for (const Node& node : job_.nodes) {
        vacancies.free.push_back(node.free);
        vacancies.steps.push_back(node.steps);
      }
      router_.Route({Type::kTurn, 0, claim.client, 0, job_.cursor, Encode(vacancies)});
      claim.waiting = false;
      claim.refused_at = releases_;
      turn_ = &claim;
      turn_ends_ = NowMs() + kTurnMs;
    }
  }
  if (turn_ != nullptr) poller.WakeAt(turn_ends_);
}

}  // namespace jobglot::run
