// One request, and the way back to its caller. gRPC and the JSON port each have their own.
#ifndef JOBGLOT_SERVICE_RPC_EXCHANGE_H_
#define JOBGLOT_SERVICE_RPC_EXCHANGE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"
#include "service/rpc/wire.h"
#include "service/workers/rounds.h"
#include "translators/engine/caller.h"

namespace jobglot::service {

// The header, or the key of gRPC's metadata, with which a caller marks its calls in the log.
inline constexpr const char* kRequestIdHeader = "x-request-id";

class Exchange {
 public:
  virtual ~Exchange() = default;

  virtual size_t request_bytes() const = 0;
  // Empty if the caller has given none.
  virtual absl::string_view request_id() const = 0;
  virtual Caller caller() const = 0;
  // Where the port's own threads run small calls, if they do.
  virtual Rounds* rounds() { return nullptr; }

  // See ParseRequest. It may be called again.
  virtual absl::Status Parse(int64_t most_fields, google::protobuf::Message& request) const = 0;

  // Fails if there is no room for the reply.
  virtual absl::Status SetReply(const google::protobuf::Message& response) = 0;
  // Sends the reply or the failure. Nothing else may be called after it.
  virtual void Finish(const absl::Status& status, const Diagnostics& diagnostics) = 0;
  // For a task of rounds(): as Finish without a failure, but when the round ends.
  virtual void SucceedAfterRound() { Finish(absl::OkStatus(), {}); }
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_EXCHANGE_H_
