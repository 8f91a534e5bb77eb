// The gRPC server: the service, health checks and reflection on one port.
#ifndef JOBGLOT_SERVICE_RPC_SERVER_H_
#define JOBGLOT_SERVICE_RPC_SERVER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "service/config/snapshot.h"
#include "service/metrics/metrics.h"

namespace jobglot::service {

// Destroying it reports NOT_SERVING, takes no more calls, and lets those in flight finish.
class Server {
 public:
  // `address` is HOST:PORT. The other arguments must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const std::string& address,
                                                       const CurrentSnapshot& snapshot,
                                                       const Metrics& metrics);
  virtual ~Server() = default;

  // The port that it got, which matters when 0 was asked for.
  virtual int port() const = 0;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_SERVER_H_
