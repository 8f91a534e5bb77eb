// Serves the metrics over HTTP.
#ifndef JOBGLOT_SERVICE_METRICS_ENDPOINT_H_
#define JOBGLOT_SERVICE_METRICS_ENDPOINT_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "prometheus/exposer.h"
#include "service/metrics/metrics.h"

namespace jobglot::service {

// Answers GET /metrics at HOST:PORT until the result is destroyed.
absl::StatusOr<std::unique_ptr<prometheus::Exposer>> ExposeMetrics(const Metrics& metrics,
                                                                   const std::string& address);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_METRICS_ENDPOINT_H_
