// Decides whether a call is taken, and on which thread it runs.
#ifndef JOBGLOT_SERVICE_RPC_SCHEDULER_H_
#define JOBGLOT_SERVICE_RPC_SCHEDULER_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "service/workers/workers.h"

namespace jobglot::service {

inline constexpr size_t kSmallRequestBytes = 16 << 10;

struct Capacity {
  // Being worked on, or waiting for a thread.
  int calls = 256;
  // Well above the limit on a document, so that its clearer refusal is the one that callers meet.
  int request_bytes = 16 << 20;
  // Zero: one for each core that the process may use.
  int threads = 0;
  int connections = 2048;
  // The memory that the process may have. Zero: it is not watched.
  int memory_mib = 0;
};

// Each lane has its own threads, so that a call waits only for others of its kind.
enum class Lane : uint8_t {
  // The request is small, and so is the budget for its output.
  kSmall,
  kLarge,
  // The call may wait for a plugin, and gets a thread of its own.
  kPlugin,
};

// Counts the calls that are inside, and turns away those that would only make a queue grow.
class Gate {
 public:
  explicit Gate(const Capacity& capacity) : capacity_(capacity) {}

  // RESOURCE_EXHAUSTED, or OK and then Leave must follow.
  absl::Status Enter(Lane lane, size_t request_bytes);
  void Leave(Lane lane, size_t request_bytes);

 private:
  int64_t WeightOf(Lane lane, size_t request_bytes) const;

  const Capacity capacity_;
  std::atomic<int> calls_ = 0;
  std::atomic<int64_t> weight_ = 0;
};

using PluginNames = std::set<std::string>;

class Scheduler {
 public:
  explicit Scheduler(const Capacity& capacity);

  // Of each lane but the plugins'.
  int threads() const { return threads_; }

  // For the calls that name just these plugins, or none, so that a slow one fills no other's gate.
  std::shared_ptr<Gate> GateOf(const PluginNames& plugins);

  void Submit(Lane lane, std::function<void()> task);

  // As jobglot::ForEachIndex, on the large lane. The calling thread takes part, so this ends even
  // if no other is free.
  void ForEach(int count, absl::FunctionRef<void(int)> step);

 private:
  const int threads_;
  const std::shared_ptr<Gate> gate_;
  const Capacity plugin_capacity_;
  std::mutex mutex_;
  std::map<PluginNames, std::weak_ptr<Gate>> plugin_gates_;
  // They end from last to first, since each hands calls to those above it.
  Workers plugin_lane_;
  Workers large_lane_;
  Workers small_lane_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_SCHEDULER_H_
