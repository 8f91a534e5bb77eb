// What PMI and PMIx have in common: the ranks of a step, the values that they publish, and their
// barriers. It does no input or output itself.
#ifndef JOBGLOT_RUNTIME_MPI_WORLD_H_
#define JOBGLOT_RUNTIME_MPI_WORLD_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/list.h"
#include "runtime/base/text.h"

namespace jobglot::run::mpi {

// One connection from a task.
struct Peer {
  enum Protocol : uint8_t { kUnknown, kPmi1, kPmi2, kPmix, kClosed };

  int rank = 0;
  int channel = 0;
  int program = 0;  // Which of the task's MPI programs it belongs to.
  Protocol protocol = kUnknown;
  bool trusted = false;  // It has shown the step's secret, or is the task's inherited socket.
  bool joined = false;   // It is between MPI_Init and MPI_Finalize.
  std::string unread;
};

struct Rank {
  int node = 0;      // Its position in World::hosts.
  int programs = 0;  // How many MPI programs the task has started, one after another.
  bool ended = false;
  List<Peer> peers;
};

// A request that is served again once `key` is released.
struct Waiter {
  Peer* peer = nullptr;
  std::string key;
  std::string request;
};

struct World {
  // Bytes from a task's channel. Empty data is the channel's end.
  void Receive(int rank, int channel, std::string_view data);
  // `status` is as a shell reports it.
  void TaskEnded(int rank, int status);

  // The rest is for the protocols.
  int size() const { return ranks.size(); }
  void Send(const Peer& peer, std::string_view data) const;
  // Closes the connection. If it was the task's own, the world fails.
  void Reject(Peer& peer, Pieces what_it_did);
  void Join(Peer& peer);
  void Abort(Peer& peer, int64_t code);
  // Keeps the first failure. The step then gets `status`, or if that is 0, the task's own.
  // A lone task keeps nobody waiting, so it never fails here, whatever programs it runs.
  void Fail(int rank, Pieces what_it_did, int status);

  // A published value, empty until it is set. Each of a task's programs has keys of its own.
  std::string& Value(const Peer& peer, std::string_view key);
  // Keeps the request until Release is called with the key.
  void Await(Peer& peer, std::string_view key, std::string_view request);
  void Release(const Peer& peer, std::string_view key);
  // True once `count` ranks have come to the barrier. Until then it keeps the request.
  bool Barrier(Peer& peer, std::string_view key, size_t count, std::string_view request);

  // Writes to a task's channel, or with empty data closes it.
  void (*send)(void* context, int rank, int channel, std::string_view data) = nullptr;
  void* context = nullptr;
  // Any local process can connect, so a client must know one of these.
  std::string name;
  std::string pmi_id;
  bool forbidden = false;  // The user asked for no world.
  Words hosts;
  std::vector<Rank> ranks;

  std::string messages;  // What the tasks have asked to have printed.
  std::string failure;   // Empty while all is well.
  int failed_rank = -1;
  int failed_status = 0;

 private:
  void Serve(Peer& peer, std::string_view request);
  void CheckAbsent(int rank);
  void Close(Peer& peer) const;

  std::string families_;       // For each program so far, 'x' if it speaks PMIx, else 'i'.
  std::vector<Words> values_;  // A hash table. In each bucket keys and values alternate.
  List<Waiter> waiters_;
  bool releasing_ = false;
};

}  // namespace jobglot::run::mpi

#endif  // JOBGLOT_RUNTIME_MPI_WORLD_H_
