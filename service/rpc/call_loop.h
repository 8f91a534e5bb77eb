// The threads that take gRPC's events, and run the small calls between them.
#ifndef JOBGLOT_SERVICE_RPC_CALL_LOOP_H_
#define JOBGLOT_SERVICE_RPC_CALL_LOOP_H_

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "grpcpp/completion_queue.h"
#include "service/rpc/outbox.h"
#include "service/workers/rounds.h"

namespace jobglot::service {

// A small call stays on these threads from its arrival to its end, since waking another thread
// costs as much as a translation. gRPC answers health checks on threads of its own.
class CallLoop {
 public:
  // Each tag of the queue points to one. It is emptied and then called.
  using Handler = std::function<void(bool ok)>;

  CallLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue, int threads,
           const Connections& connections);

  // The queue's server must have been shut down.
  ~CallLoop();

  grpc::ServerCompletionQueue& queue() { return *queue_; }

  // Only handlers may submit to it.
  Rounds& rounds() { return rounds_; }
  // Only the tasks of a round may add to it.
  Outbox& outbox() { return outbox_; }

 private:
  // Returns false once the queue has ended.
  bool HandleEvents(bool wait, std::chrono::steady_clock::duration longest);

  const std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  Rounds rounds_;
  Outbox outbox_;
  std::atomic<int> idle_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_CALL_LOOP_H_
