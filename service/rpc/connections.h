// Acts on a caller's socket, where gRPC offers no way to. A peer is named as by
// ServerContext::peer().
#ifndef JOBGLOT_SERVICE_RPC_CONNECTIONS_H_
#define JOBGLOT_SERVICE_RPC_CONNECTIONS_H_

#include <mutex>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"

namespace jobglot::service {

// gRPC closes a socket without a word, so its number may since have been used again.
class Connections {
 public:
  // For a socket that has just been accepted.
  void Add(int socket);

  // What `write` gives the peer's socket leaves in as few packets as possible, when it returns.
  void WriteTogether(const std::string& peer, absl::FunctionRef<void()> write) const;

  // Cancelling a call is not enough to free a reply that gRPC has begun to write.
  void Disconnect(const std::string& peer) const;

 private:
  // Negative if there is none.
  int SocketOf(const std::string& peer) const;

  mutable std::mutex mutex_;
  // Each number's latest peer, and the other way round.
  absl::flat_hash_map<int, std::string> peers_;
  absl::flat_hash_map<std::string, int> sockets_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_CONNECTIONS_H_
