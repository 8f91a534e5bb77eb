#include "service/rpc/call_loop.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include "grpc/support/time.h"

namespace jobglot::service {
namespace {

using Clock = std::chrono::steady_clock;

// In a flood, refusing calls may take so many times as long as the work between.
constexpr int kEventsShare = 4;

}  // namespace

CallLoop::CallLoop(std::unique_ptr<grpc::ServerCompletionQueue> queue, int threads,
                   const Connections& connections)
    : queue_(std::move(queue)), outbox_(connections) {
  for (int i = 0; i < threads; ++i) {
    threads_.emplace_back([this] {
      bool has_tasks = false;
      Clock::duration round = Rounds::kLength;
      while (HandleEvents(/*wait=*/!has_tasks, kEventsShare * round)) {
        const Clock::time_point start = Clock::now();
        has_tasks = rounds_.RunOne();
        outbox_.Send();
        round = std::max<Clock::duration>(Clock::now() - start, Rounds::kLength);
      }
    });
  }
}

CallLoop::~CallLoop() { queue_->Shutdown(); }

bool CallLoop::HandleEvents(bool wait, Clock::duration longest) {
  const gpr_timespec at_once = gpr_inf_past(GPR_CLOCK_MONOTONIC);
  void* tag = nullptr;
  bool ok = false;
  idle_ += wait ? 1 : 0;
  auto status = queue_->AsyncNext(&tag, &ok, wait ? gpr_inf_future(GPR_CLOCK_MONOTONIC) : at_once);
  idle_ -= wait ? 1 : 0;
  // Further events are left to idle threads. With none idle, every call is taken or refused now, so
  // that none waits where the gate does not count it, unless a flood would leave no time for work.
  const auto end = Clock::now() + longest;
  while (status == grpc::CompletionQueue::GOT_EVENT) {
    std::exchange(*static_cast<Handler*>(tag), nullptr)(ok);
    if (idle_ > 0 || Clock::now() > end) break;
    status = queue_->AsyncNext(&tag, &ok, at_once);
  }
  return status != grpc::CompletionQueue::SHUTDOWN;
}

}  // namespace jobglot::service
