// Accepts TCP connections for a gRPC server. gRPC's own listener takes any number of them, and
// stops for good when the process first runs out of file descriptors.
#ifndef JOBGLOT_SERVICE_RPC_LISTENER_H_
#define JOBGLOT_SERVICE_RPC_LISTENER_H_

#include <poll.h>

#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "grpcpp/server_builder.h"
#include "service/rpc/connections.h"

namespace jobglot::service {

class Listener {
 public:
  // `address` is HOST:PORT. The listener is full, and closes new connections, while the process
  // has as many open descriptors as now and `most` more, or this `share` of its limit.
  Listener(const std::string& address, int most, double share, Connections& connections);
  ~Listener();

  // Zero if the address could not be bound.
  int port() const { return port_; }

  // Hands connections to gRPC from now on, and says a few times a second whether it is full.
  void Start(std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor,
             std::function<void(bool full)> on_state);

 private:
  void Bind(const std::string& host);
  void Accept(int socket, grpc::experimental::ExternalConnectionAcceptor& acceptor) const;

  Connections& connections_;
  const int most_descriptors_;
  int port_ = 0;
  std::vector<pollfd> sockets_;
  std::jthread thread_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_LISTENER_H_
