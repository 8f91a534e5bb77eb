// The gRPC server: the service, health checks and reflection on one port, probes on another, and
// JSON on a third.
#ifndef JOBGLOT_SERVICE_RPC_SERVER_H_
#define JOBGLOT_SERVICE_RPC_SERVER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "service/config/snapshot.h"
#include "service/metrics/metrics.h"
#include "service/rpc/scheduler.h"
#include "service/tls/certificates.h"

namespace jobglot::service {

struct ServerOptions {
  std::string listen = "127.0.0.1:50051";
  // Only health checks, and in plain text, as the kubelet needs them. May be empty.
  std::string probe_listen;
  // The same methods as JSON over HTTP. May be empty.
  std::string http_listen;
  Capacity capacity;
  // Zero: connections may last for ever.
  int max_connection_age_seconds = 300;
  int shutdown_grace_seconds = 10;
};

// Destroying it takes no more calls, and lets those in flight finish within the grace.
class Server {
 public:
  // Without `certificates` it speaks plain text. All but the options must outlive the server.
  static absl::StatusOr<std::unique_ptr<Server>> Start(const ServerOptions& options,
                                                       Certificates* certificates,
                                                       const CurrentSnapshot& snapshot,
                                                       const Metrics& metrics);
  virtual ~Server() = default;

  // Reports NOT_SERVING from now on, and goes on answering.
  virtual void Drain() = 0;

  // The ports that it got, which matter when 0 was asked for.
  virtual int port() const = 0;
  virtual int probe_port() const = 0;
  virtual int http_port() const = 0;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_SERVER_H_
