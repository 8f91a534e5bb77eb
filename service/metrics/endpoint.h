// Serves the metrics over HTTP.
#ifndef JOBGLOT_SERVICE_METRICS_ENDPOINT_H_
#define JOBGLOT_SERVICE_METRICS_ENDPOINT_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "prometheus/exposer.h"
#include "prometheus/metric_family.h"
#include "service/metrics/metrics.h"

namespace jobglot::service {

class MetricsEndpoint {
 public:
  using Gather = std::function<std::vector<prometheus::MetricFamily>()>;

  // Answers GET /metrics at HOST:PORT, with `metrics` and what `more` gives, until it is destroyed.
  static absl::StatusOr<std::unique_ptr<MetricsEndpoint>> Start(const std::string& address,
                                                                const Metrics& metrics,
                                                                Gather more);

  int port() const { return exposer_.GetListeningPorts().front(); }

 private:
  explicit MetricsEndpoint(const std::string& address) : exposer_(address) {}

  std::shared_ptr<prometheus::Collectable> more_;
  prometheus::Exposer exposer_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_METRICS_ENDPOINT_H_
