#include "service/rpc/open_calls.h"

#include <algorithm>
#include <set>
#include <string>

namespace jobglot::service {
namespace {

constexpr int64_t kLeastRoomBytes = int64_t{64} << 20;
// What gRPC keeps of a call besides its messages.
constexpr int64_t kBytesAroundCall = 16 << 10;

}  // namespace

OpenCalls::OpenCalls(int64_t reply_bytes, const Connections& connections)
    : connections_(connections),
      small_{kLeastRoomBytes, std::chrono::seconds(1)},
      large_{std::max(kLeastRoomBytes, reply_bytes), std::chrono::seconds(5)} {}

absl::Status OpenCalls::HoldReply(const grpc::ServerContext& context, int64_t bytes) {
  Room& room = bytes <= kSmallReplyBytes ? small_ : large_;
  const Reply reply = {&room, bytes + kBytesAroundCall, Clock::now() + room.patience};
  std::set<std::string> slow_readers;
  std::unique_lock lock(mutex_);
  if (room.free_bytes <= 0) {
    absl::erase_if(replies_, [&, now = Clock::now()](const auto& held) {
      if (held.second.room != &room || held.second.due > now) return false;
      slow_readers.insert(held.first->peer());
      room.free_bytes += held.second.bytes;
      return true;
    });
  }
  // The last reply may overfill the room, so that one of any size can be sent.
  const bool taken = room.free_bytes > 0;
  if (taken) {
    room.free_bytes -= reply.bytes;
    replies_.emplace(&context, reply);
  }
  lock.unlock();
  for (const std::string& peer : slow_readers) connections_.Disconnect(peer);
  return taken ? absl::OkStatus()
               : absl::ResourceExhaustedError(
                     "this replica is overloaded: it holds too many replies that are not yet read "
                     "(try again after a pause, or add replicas)");
}

void OpenCalls::Close(const grpc::ServerContext& context) {
  const std::scoped_lock lock(mutex_);
  --count_;
  if (const auto held = replies_.extract(&context))
    held.mapped().room->free_bytes += held.mapped().bytes;
}

}  // namespace jobglot::service
