// All that a call depends on, behind one pointer.
#ifndef JOBGLOT_SERVICE_RPC_SNAPSHOT_H_
#define JOBGLOT_SERVICE_RPC_SNAPSHOT_H_

#include <memory>
#include <mutex>
#include <utility>

#include "service/metrics/metrics.h"
#include "translators/engine/engine.h"

namespace jobglot::service {

struct Snapshot {
  Engine engine;
  // For the engine's backends.
  CallMetrics metrics;
};

// A call takes the snapshot once and keeps it to its end, whatever is published meanwhile.
class CurrentSnapshot {
 public:
  CurrentSnapshot(Engine engine, const Metrics& metrics) : metrics_(metrics) {
    Publish(std::move(engine));
  }

  void Publish(Engine engine) {
    CallMetrics series = metrics_.ForBackends(engine.catalog().backends.names());
    auto next = std::make_shared<const Snapshot>(Snapshot{std::move(engine), std::move(series)});
    // Swapped, so that the old one is destroyed after the lock is released.
    const std::lock_guard lock(mutex_);
    snapshot_.swap(next);
  }

  std::shared_ptr<const Snapshot> Get() const {
    const std::lock_guard lock(mutex_);
    return snapshot_;
  }

 private:
  const Metrics& metrics_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_SNAPSHOT_H_
