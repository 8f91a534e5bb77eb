// The metrics that do not depend on the configuration.
#ifndef JOBGLOT_SERVICE_METRICS_METRICS_H_
#define JOBGLOT_SERVICE_METRICS_METRICS_H_

#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/registry.h"

namespace jobglot::service {

// Safe to use from many threads.
class Metrics {
 public:
  explicit Metrics(absl::string_view version);

  void CountDiagnostic(const v1::Diagnostic& diagnostic) const;

  prometheus::Gauge& in_flight() const { return in_flight_; }
  const std::shared_ptr<prometheus::Registry>& registry() const { return registry_; }

 private:
  std::shared_ptr<prometheus::Registry> registry_;
  prometheus::Gauge& in_flight_;
  absl::flat_hash_map<absl::string_view, prometheus::Counter*> diagnostics_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_METRICS_METRICS_H_
