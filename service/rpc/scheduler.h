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
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "service/rpc/open_calls.h"
#include "service/workers/runs.h"
#include "service/workers/workers.h"

namespace jobglot::service {

struct Capacity {
  // Being worked on, or waiting for a thread.
  int calls = 256;
  // Well above the limit on a document, so that its clearer refusal is the one that callers meet.
  int request_bytes = 16 << 20;
  // Zero: one for each core that the process may use.
  int threads = 0;
};

// Counts the calls that are inside, and turns away those that would only make a queue grow.
class Gate {
 public:
  explicit Gate(const Capacity& capacity) : capacity_(capacity) {}

  // RESOURCE_EXHAUSTED, or OK and then Leave must follow.
  absl::Status Enter(size_t bytes);
  void Leave(size_t bytes);

 private:
  const Capacity capacity_;
  std::atomic<int> calls_ = 0;
  std::atomic<int64_t> bytes_ = 0;
};

using PluginNames = std::set<std::string>;

class Scheduler {
 public:
  Scheduler(const Capacity& capacity, const OpenCalls& open_calls);

  Gate& gate() { return gate_; }
  // For the calls that name just these plugins, so that a slow one fills no other's gate.
  std::shared_ptr<Gate> GateOf(const PluginNames& plugins);

  // A small call that is the only open one runs where it is, which saves waking a thread. So one of
  // gRPC's threads is always free to answer probes, and to see and refuse an overload.
  void Run(size_t bytes, std::function<Reply()> task);

  // For a task that may wait for a plugin: it gets a thread of its own.
  void RunApart(std::function<void()> task) { plugin_workers_.Submit(std::move(task)); }

  // As jobglot::ForEachIndex. The calling thread takes part, so this ends even if no other is free.
  void ForEach(int count, absl::FunctionRef<void(int)> step);

  static constexpr size_t kSmallRequestBytes = 16 << 10;
  static bool IsSmall(size_t bytes) { return bytes <= kSmallRequestBytes; }

 private:
  const int threads_;
  const OpenCalls& open_calls_;
  Gate gate_;
  const Capacity plugin_capacity_;
  std::mutex mutex_;
  std::map<PluginNames, std::weak_ptr<Gate>> plugin_gates_;
  // They end from last to first, since each hands tasks to those above it.
  Workers plugin_workers_;
  Workers workers_;
  Runs small_calls_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_SCHEDULER_H_
