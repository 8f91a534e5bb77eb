#include "runtime/mpi/world.h"

#include <algorithm>
#include <utility>

#include "runtime/mpi/pmi.h"
#include "runtime/mpi/pmix.h"

namespace jobglot::run::mpi {
namespace {

constexpr size_t kLongestRequest = 16 << 20;
constexpr size_t kLongestGreeting = 4096;
constexpr char kNoFinalize[] = "ended without calling MPI_Finalize";

std::string Scoped(const Peer& peer, std::string_view key) { return Cat({peer.program, " ", key}); }

}  // namespace

void World::Receive(int rank, int channel, std::string_view data) {
  Peer* peer = nullptr;
  for (Peer& each : ranks[rank].peers) {
    if (each.channel == channel) peer = &each;
  }
  if (data.empty()) {
    if (peer == nullptr) return;
    if (peer->joined) Fail(rank, {kNoFinalize}, 0);
    waiters_.remove_if([peer](const Waiter& each) { return each.peer == peer; });
    ranks[rank].peers.remove_if([peer](const Peer& each) { return &each == peer; });
    return;
  }
  if (peer == nullptr) {
    peer = &ranks[rank].peers.emplace_front();
    peer->rank = rank;
    peer->channel = channel;
    peer->trusted = channel == 0;
    peer->protocol = data[0] == 'c' ? Peer::kPmi1 : Peer::kPmix;
  }
  if (peer->protocol == Peer::kClosed) return;
  peer->unread += data;
  while (peer->protocol != Peer::kClosed && failure.empty()) {
    const size_t length = peer->protocol == Peer::kPmix ? PmixLength(*peer) : PmiLength(*peer);
    if (length == 0 || length > peer->unread.size()) break;
    const std::string request(peer->unread.data(), length);
    peer->unread.erase(0, length);
    Serve(*peer, request);
  }
  if (peer->unread.size() > (peer->trusted ? kLongestRequest : kLongestGreeting)) {
    Reject(*peer, {"sent too long a request"});
  }
}

void World::Serve(Peer& peer, std::string_view request) {
  if (peer.protocol == Peer::kPmix) return ServePmix(*this, peer, request);
  if (peer.protocol != Peer::kClosed) ServePmi(*this, peer, request);
}

void World::TaskEnded(int rank, int status) {
  ranks[rank].ended = true;
  for (const Peer& peer : ranks[rank].peers) {
    if (peer.joined) Fail(rank, {kNoFinalize}, 0);
  }
  CheckAbsent(rank);
  if (rank == failed_rank && failed_status == 0) failed_status = std::max(status, 1);
}

void World::CheckAbsent(int rank) {
  if (ranks[rank].ended && std::cmp_less(ranks[rank].programs, families_.size())) {
    Fail(rank, {"ended without calling MPI_Init, so the others can form no world"}, 1);
  }
}

void World::Send(const Peer& peer, std::string_view data) const {
  send(context, peer.rank, peer.channel, data);
}

void World::Reject(Peer& peer, Pieces what_it_did) {
  if (peer.trusted) Fail(peer.rank, what_it_did, 1);
  Close(peer);
}

void World::Close(Peer& peer) const {
  peer.protocol = Peer::kClosed;
  peer.unread.clear();
  Send(peer, "");
}

void World::Join(Peer& peer) {
  if (forbidden) {
    return Fail(peer.rank,
                {"is an MPI program, and with --mpi=none each task would be rank 0 of a world of "
                 "its own. Leave that option out, or start each task as a step of its own"},
                1);
  }
  Rank& rank = ranks[peer.rank];
  for (const Peer& other : rank.peers) {
    if (other.joined) Fail(peer.rank, {"started a second MPI process beside its first"}, 1);
  }
  peer.joined = true;
  const char family = peer.protocol == Peer::kPmix ? 'x' : 'i';
  if (std::cmp_equal(rank.programs, families_.size())) {
    families_ += family;
    for (int each = 0; each < size(); ++each) CheckAbsent(each);
  }
  peer.program = rank.programs++;
  if (families_[peer.program] != family) {
    Fail(peer.rank, {"uses another MPI library than the other tasks"}, 1);
  }
}

void World::Abort(Peer& peer, int64_t code) {
  Fail(peer.rank, {"called MPI_Abort with code ", code}, std::max<int>(code & 255, 1));
  Close(peer);
}

void World::Fail(int rank, Pieces what_it_did, int status) {
  if (!failure.empty() || size() == 1) return;
  failure = Cat({hosts[ranks[rank].node], ": task ", rank, " "});
  Append(failure, what_it_did);
  failed_rank = rank;
  failed_status = status;
}

std::string& World::Value(const Peer& peer, std::string_view key) {
  std::string scoped = Scoped(peer, key);
  if (values_.empty()) values_ = std::vector<Words>(ranks.size());
  size_t hash = 0;
  for (const char each : scoped) hash = hash * 131 + static_cast<unsigned char>(each);
  Words& bucket = values_[hash % values_.size()];
  for (size_t i = 0; i < bucket.size(); i += 2) {
    if (bucket[i] == scoped) return bucket[i + 1];
  }
  bucket.push_back(std::move(scoped));
  bucket.push_back(Cat({}));
  return bucket.back();
}

void World::Await(Peer& peer, std::string_view key, std::string_view request) {
  Waiter& waiter = waiters_.emplace_front();
  waiter.peer = &peer;
  waiter.key = Scoped(peer, key);
  waiter.request = request;
}

void World::Release(const Peer& peer, std::string_view key) {
  const std::string scoped = Scoped(peer, key);
  List<Waiter> all = std::exchange(waiters_, {});
  while (!all.empty()) {
    if (all.front().key == scoped) {
      releasing_ = true;
      Serve(*all.front().peer, all.front().request);
      releasing_ = false;
      all.pop_front();
    } else {
      waiters_.splice_after(waiters_.before_begin(), all, all.before_begin());
    }
  }
}

bool World::Barrier(Peer& peer, std::string_view key, size_t count, std::string_view request) {
  if (releasing_) return true;
  std::string& arrivals = Value(peer, key);
  arrivals += '.';
  if (arrivals.size() < count) {
    Await(peer, key, request);
    return false;
  }
  arrivals.clear();
  Release(peer, key);
  return true;
}

}  // namespace jobglot::run::mpi
