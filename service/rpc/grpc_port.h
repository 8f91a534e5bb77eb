// Brings the calls of gRPC to the translation service.
#ifndef JOBGLOT_SERVICE_RPC_GRPC_PORT_H_
#define JOBGLOT_SERVICE_RPC_GRPC_PORT_H_

#include <memory>

#include "grpcpp/server_builder.h"
#include "jobglot/v1/translation_service.grpc.pb.h"
#include "service/rpc/call_loop.h"
#include "service/rpc/open_calls.h"
#include "service/rpc/translation_service.h"

namespace jobglot::service {

// Its methods take raw bytes, so that a request can be refused before it is parsed. It must outlive
// the server.
class GrpcPort final : public v1::TranslationService::Service {
 public:
  GrpcPort(TranslationService& service, OpenCalls& open_calls, const Connections& connections,
           grpc::ServerBuilder& builder);

  // Once the builder's server has started.
  void TakeCalls();

  // Between the server's shutdown and its destruction. gRPC does not wait for the work on a call
  // that it has cancelled.
  void AwaitLastCall() const;

 private:
  class GrpcExchange;

  TranslationService& service_;
  OpenCalls& open_calls_;
  // Each exchange holds a copy, also while it still waits for its call.
  const std::shared_ptr<const void> token_ = std::make_shared<int>();
  CallLoop loop_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_GRPC_PORT_H_
