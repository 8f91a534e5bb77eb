// The daemon's Prometheus metrics. Every label's value comes from a fixed set.
#ifndef JOBGLOT_SERVICE_METRICS_METRICS_H_
#define JOBGLOT_SERVICE_METRICS_METRICS_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "prometheus/counter.h"
#include "prometheus/family.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/registry.h"

namespace jobglot::service {

enum class Method : uint8_t { kTranslate, kDetranslate, kValidate, kListBackends, kListQueues };

inline constexpr std::array<absl::string_view, 5> kMethodNames = {
    "Translate", "Detranslate", "Validate", "ListBackends", "ListQueues"};

// The series of one method and one backend.
class CallSeries {
 public:
  CallSeries(prometheus::Family<prometheus::Counter>& calls,
             prometheus::Family<prometheus::Histogram>& durations, absl::string_view method,
             absl::string_view backend);

  void Record(absl::StatusCode code, std::chrono::duration<double> duration) const;

  const std::string& backend() const { return labels_.at("backend"); }

 private:
  prometheus::Counter& CounterOf(absl::StatusCode code) const;

  prometheus::Family<prometheus::Counter>& calls_;
  prometheus::Labels labels_;
  prometheus::Histogram& duration_;
  prometheus::Counter& succeeded_;
  prometheus::Counter& refused_;
};

// The series for one set of backends, found ahead of the calls.
class CallMetrics {
 public:
  // `backend` may be a caller's text: a name outside the set counts as "unknown", no name as
  // "none".
  const CallSeries& Of(Method method, absl::string_view backend) const;

 private:
  friend class Metrics;
  CallMetrics() = default;

  std::array<absl::flat_hash_map<std::string, CallSeries>, kMethodNames.size()> series_;
};

// Safe to use from many threads. It must outlive the CallMetrics that it makes.
class Metrics {
 public:
  explicit Metrics(absl::string_view version);

  CallMetrics ForBackends(absl::Span<const absl::string_view> names) const;

  void CountDiagnostic(const v1::Diagnostic& diagnostic) const;

  prometheus::Gauge& in_flight() const { return in_flight_; }
  const std::shared_ptr<prometheus::Registry>& registry() const { return registry_; }

 private:
  std::shared_ptr<prometheus::Registry> registry_;
  prometheus::Family<prometheus::Counter>& calls_;
  prometheus::Family<prometheus::Histogram>& durations_;
  prometheus::Gauge& in_flight_;
  absl::flat_hash_map<absl::string_view, prometheus::Counter*> diagnostics_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_METRICS_METRICS_H_
