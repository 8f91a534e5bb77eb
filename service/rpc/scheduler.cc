#include "service/rpc/scheduler.h"

#include <sched.h>

#include <algorithm>
#include <latch>
#include <memory>

#include "absl/strings/str_cat.h"

namespace jobglot::service {
namespace {

// How many requests of the largest size may be inside a gate.
constexpr int64_t kLargeRequests = 4;
// Each plugin's own cap holds its calls far below these.
constexpr int kMostPluginCalls = 1024;
constexpr int kMostPluginThreads = 4096;

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

// Small requests are bounded by their number, and so are never turned away for others' bytes.
int64_t CountedBytes(size_t bytes) {
  return Scheduler::IsSmall(bytes) ? 0 : static_cast<int64_t>(bytes);
}

}  // namespace

absl::Status Gate::Enter(size_t bytes) {
  const int64_t counted = CountedBytes(bytes);
  const bool too_many = ++calls_ > capacity_.calls;
  const bool too_large =
      counted > 0 && (bytes_ += counted) > kLargeRequests * capacity_.request_bytes;
  if (!too_many && !too_large) return absl::OkStatus();
  Leave(bytes);
  return absl::ResourceExhaustedError(
      absl::StrCat("this replica is overloaded: ",
                   too_many ? absl::StrCat("it has ", capacity_.calls, " calls in flight")
                            : "it holds too many large requests",
                   " (try again after a pause, or add replicas)"));
}

void Gate::Leave(size_t bytes) {
  --calls_;
  if (const int64_t counted = CountedBytes(bytes); counted > 0) bytes_ -= counted;
}

Scheduler::Scheduler(const Capacity& capacity, const OpenCalls& open_calls)
    : threads_(capacity.threads > 0 ? capacity.threads : UsableCores()),
      open_calls_(open_calls),
      gate_(capacity),
      plugin_capacity_({.calls = kMostPluginCalls, .request_bytes = capacity.request_bytes}),
      plugin_workers_(kMostPluginThreads),
      workers_(threads_),
      small_calls_(threads_) {}

void Scheduler::Run(size_t bytes, std::function<Reply()> task) {
  if (!IsSmall(bytes)) {
    workers_.Submit([task = std::move(task)] { task()(); });
  } else if (open_calls_.count() > 1) {
    small_calls_.Submit(std::move(task));
  } else {
    task()();
  }
}

std::shared_ptr<Gate> Scheduler::GateOf(const PluginNames& plugins) {
  const std::scoped_lock lock(mutex_);
  if (std::shared_ptr<Gate> open = plugin_gates_[plugins].lock()) return open;
  std::erase_if(plugin_gates_, [](const auto& entry) { return entry.second.expired(); });
  auto gate = std::make_shared<Gate>(plugin_capacity_);
  plugin_gates_[plugins] = gate;
  return gate;
}

void Scheduler::ForEach(int count, absl::FunctionRef<void(int)> step) {
  // Fewer items than this are done before another thread has woken.
  constexpr int kItemsPerThread = 8;
  struct Progress {
    explicit Progress(int count) : unfinished(count) {}
    std::atomic<int> next = 0;
    std::latch unfinished;
  };
  // A helper that starts after the end finds nothing left, and never touches `step`.
  const auto take_part = [count, step, progress = std::make_shared<Progress>(count)] {
    int done = 0;
    for (int index = progress->next++; index < count; index = progress->next++, ++done) step(index);
    if (done > 0) progress->unfinished.count_down(done);
    return progress;
  };
  for (int i = 1; i < std::min(threads_, count / kItemsPerThread); ++i) workers_.Submit(take_part);
  take_part()->unfinished.wait();
}

}  // namespace jobglot::service
