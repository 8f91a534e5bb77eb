// Counts a server's calls from their arrival until their replies have been written.
#ifndef JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_
#define JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_

#include <atomic>

#include "grpcpp/server_context.h"

namespace jobglot::service {

// gRPC makes the context itself when it is given none, and still reports its release.
class OpenCalls final : public grpc::ContextAllocator {
 public:
  bool any() const { return count_ > 0; }

  grpc::CallbackServerContext* NewCallbackServerContext() override {
    ++count_;
    return nullptr;
  }
  grpc::GenericCallbackServerContext* NewGenericCallbackServerContext() override {
    ++count_;
    return nullptr;
  }
  void Release(grpc::CallbackServerContext* /*context*/) override { --count_; }
  void Release(grpc::GenericCallbackServerContext* /*context*/) override { --count_; }

 private:
  std::atomic<int> count_ = 0;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_
