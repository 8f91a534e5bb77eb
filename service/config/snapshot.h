// The configuration and all that is built from it. A reload replaces the whole snapshot at once.
#ifndef JOBGLOT_SERVICE_CONFIG_SNAPSHOT_H_
#define JOBGLOT_SERVICE_CONFIG_SNAPSHOT_H_

#include <memory>
#include <mutex>
#include <vector>

#include "jobglot/v1/translation_service.pb.h"
#include "prometheus/metric_family.h"
#include "service/metrics/metrics.h"
#include "translators/config/configuration.h"
#include "translators/engine/engine.h"

namespace jobglot::service {

struct Snapshot {
  config::Configuration configuration;
  std::vector<v1::ConfigWatch> watches;
  // Built from the configuration. It has an initialiser because its constructor is explicit.
  Engine engine = Engine();  // NOLINT(readability-redundant-member-init)
  // The call series of the engine's backends.
  CallMetrics metrics;
};

// A call takes the snapshot once and keeps it to its end, whatever is published meanwhile.
class CurrentSnapshot {
 public:
  void Publish(std::shared_ptr<const Snapshot> next) {
    // Swapped, so that the old one is destroyed after the lock is released.
    const std::scoped_lock lock(mutex_);
    snapshot_.swap(next);
  }

  std::shared_ptr<const Snapshot> Get() const {
    const std::scoped_lock lock(mutex_);
    return snapshot_;
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
};

// These report the state of a snapshot's sources: in GetConfigStatus, in the log and as metrics.

void FillStatus(const Snapshot& snapshot, const v1::GetConfigStatusRequest& request,
                v1::GetConfigStatusResponse& response);

void LogChanges(const Snapshot& before, const Snapshot& after);

// Includes the metrics of calls. A series disappears together with its source or backend.
std::vector<prometheus::MetricFamily> MetricsOf(const Snapshot& snapshot);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_SNAPSHOT_H_
