// Replies that wait for the end of their round.
#ifndef JOBGLOT_SERVICE_RPC_OUTBOX_H_
#define JOBGLOT_SERVICE_RPC_OUTBOX_H_

#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "service/rpc/connections.h"

namespace jobglot::service {

// A packet, and the waking of its reader, cost as much as a small call's own work. gRPC sends each
// reply in a packet of its own.
class Outbox {
 public:
  explicit Outbox(const Connections& connections) : connections_(connections) {}

  void Add(const std::string& peer, std::function<void()> send);

  // Sends all that waits, each peer's replies together.
  void Send();

 private:
  const Connections& connections_;
  std::mutex mutex_;
  absl::flat_hash_map<std::string, std::vector<std::function<void()>>> by_peer_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_OUTBOX_H_
