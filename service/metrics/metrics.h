// The daemon's own metrics, and the counts and durations of calls by method, backend and profile.
#ifndef JOBGLOT_SERVICE_METRICS_METRICS_H_
#define JOBGLOT_SERVICE_METRICS_METRICS_H_

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/metric_family.h"
#include "prometheus/registry.h"

namespace jobglot::service {

// The metrics that do not depend on the configuration. Safe to use from many threads.
class Metrics {
 public:
  explicit Metrics(absl::string_view version);

  void CountDiagnostic(const v1::Diagnostic& diagnostic) const;

  prometheus::Gauge& in_flight() const { return in_flight_; }
  prometheus::Registry& registry() const { return registry_; }

 private:
  mutable prometheus::Registry registry_;
  prometheus::Gauge& in_flight_;
  absl::flat_hash_map<absl::string_view, prometheus::Counter*> diagnostics_;
};

// The methods that concern one backend come first.
enum class Method : uint8_t {
  kTranslate,
  kDetranslate,
  kTranslateStatus,
  kValidate,
  kBatchTranslate,
  kListBackends,
  kListQueues,
  kGetConfigStatus,
  kListProfiles,
};

inline constexpr auto kMethodNames = std::to_array<absl::string_view>(
    {"Translate", "Detranslate", "TranslateStatus", "Validate", "BatchTranslate", "ListBackends",
     "ListQueues", "GetConfigStatus", "ListProfiles"});

// The series of one method and one backend. Safe to use from many threads.
class CallSeries {
 public:
  explicit CallSeries(absl::string_view backend);

  // `profile` is a configured one, or empty.
  void Record(absl::string_view profile, absl::StatusCode code,
              std::chrono::duration<double> duration);

  const std::string& backend() const { return backend_; }

 private:
  friend class CallMetrics;

  struct Counts {
    Counts();

    prometheus::Histogram duration;
    std::array<prometheus::Counter, static_cast<size_t>(absl::StatusCode::kUnauthenticated) + 1>
        by_code;
  };

  const std::string backend_;
  std::mutex mutex_;
  // A profile's series start with its first call.
  std::map<std::string, Counts, std::less<>> by_profile_;
};

// The series for one set of backends, found ahead of the calls. They are in no registry, so those
// of a plugin that has gone end with the last call that holds them.
class CallMetrics {
 public:
  // The series for a new set of backends. A backend that is in both sets keeps its counts, except
  // those of a profile that has gone.
  CallMetrics For(absl::Span<const absl::string_view> backends,
                  absl::FunctionRef<bool(const std::string&)> has_profile) const;

  // `backend` may be a caller's text: a name outside the set counts as "unknown", no name as
  // "none".
  CallSeries& Of(Method method, absl::string_view backend) const;

  std::vector<prometheus::MetricFamily> Collect() const;

 private:
  std::array<absl::flat_hash_map<std::string, std::shared_ptr<CallSeries>>, kMethodNames.size()>
      series_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_METRICS_METRICS_H_
