#include "service/rpc/scheduler.h"

#include <sched.h>

#include <algorithm>
#include <latch>
#include <utility>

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

}  // namespace

// Small calls weigh nothing, and so are never turned away for others' bytes. A large call weighs
// at least so much that large ones leave a quarter of the places to them.
int64_t Gate::WeightOf(Lane lane, size_t request_bytes) const {
  if (lane != Lane::kLarge && request_bytes <= kSmallRequestBytes) return 0;
  const int large_places = capacity_.calls - (capacity_.calls / 4);
  return std::max<int64_t>(request_bytes, kLargeRequests * capacity_.request_bytes / large_places);
}

absl::Status Gate::Enter(Lane lane, size_t request_bytes) {
  const int64_t weight = WeightOf(lane, request_bytes);
  const bool too_many = ++calls_ > capacity_.calls;
  const bool too_large =
      weight > 0 && (weight_ += weight) > kLargeRequests * capacity_.request_bytes;
  if (!too_many && !too_large) return absl::OkStatus();
  Leave(lane, request_bytes);
  return absl::ResourceExhaustedError(
      absl::StrCat("this replica is overloaded: ",
                   too_many ? absl::StrCat("it has ", capacity_.calls, " calls in flight")
                            : "it holds too many large calls",
                   " (try again after a pause, or add replicas)"));
}

void Gate::Leave(Lane lane, size_t request_bytes) {
  --calls_;
  weight_ -= WeightOf(lane, request_bytes);
}

Scheduler::Scheduler(const Capacity& capacity)
    : threads_(capacity.threads > 0 ? capacity.threads : UsableCores()),
      gate_(std::make_shared<Gate>(capacity)),
      plugin_capacity_({.calls = kMostPluginCalls, .request_bytes = capacity.request_bytes}),
      plugin_lane_(kMostPluginThreads),
      large_lane_(threads_),
      small_lane_(threads_) {}

void Scheduler::Submit(Lane lane, std::function<void()> task) {
  Workers& workers = lane == Lane::kSmall   ? small_lane_
                     : lane == Lane::kLarge ? large_lane_
                                            : plugin_lane_;
  workers.Submit(std::move(task));
}

std::shared_ptr<Gate> Scheduler::GateOf(const PluginNames& plugins) {
  if (plugins.empty()) return gate_;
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
  for (int i = 1; i < std::min(threads_, count / kItemsPerThread); ++i)
    large_lane_.Submit(take_part);
  take_part()->unfinished.wait();
}

}  // namespace jobglot::service
