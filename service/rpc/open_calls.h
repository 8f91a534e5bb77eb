// Counts a server's calls from their arrival until their replies have been written.
#ifndef JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_
#define JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_

#include <atomic>
#include <memory>

#include "grpcpp/server_context.h"

namespace jobglot::service {

class OpenCalls {
 public:
  int count() const { return count_; }

  // For the server's builder. It must not outlive this.
  std::unique_ptr<grpc::ContextAllocator> NewCounter() { return std::make_unique<Counter>(count_); }

 private:
  // gRPC makes the context itself when it is given none, and still reports its release.
  class Counter final : public grpc::ContextAllocator {
   public:
    explicit Counter(std::atomic<int>& count) : count_(count) {}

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
    std::atomic<int>& count_;
  };

  std::atomic<int> count_ = 0;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_OPEN_CALLS_H_
