// Follows a server's calls until their replies have been written, and bounds the memory that
// unsent replies hold.
#ifndef JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_
#define JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "grpcpp/server_context.h"
#include "service/rpc/connections.h"

namespace jobglot::service {

// A call that holds no more than this, or builds no more, is a small one.
inline constexpr int64_t kSmallReplyBytes = 512 << 10;

class OpenCalls {
 public:
  // Large replies are taken until they hold `reply_bytes`.
  OpenCalls(int64_t reply_bytes, const Connections& connections);

  int count() const { return count_; }

  void Open() { ++count_; }
  // Before the context is destroyed.
  void Close(const grpc::ServerContext& context);

  // Counts `bytes` until the call's reply is written. If there is no room, this disconnects the
  // callers who are slow to read theirs, and gives RESOURCE_EXHAUSTED if that does not make room.
  absl::Status HoldReply(const grpc::ServerContext& context, int64_t bytes);

 private:
  using Clock = std::chrono::steady_clock;
  struct Room {
    int64_t free_bytes;
    // How long a reply may stay while others need its place.
    Clock::duration patience;
  };
  struct Reply {
    Room* room;
    int64_t bytes;
    Clock::time_point due;
  };

  const Connections& connections_;
  std::atomic<int> count_ = 0;
  std::mutex mutex_;
  // Apart, so that large replies cannot keep small ones out.
  Room small_;
  Room large_;
  absl::flat_hash_map<const grpc::ServerContext*, Reply> replies_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_
