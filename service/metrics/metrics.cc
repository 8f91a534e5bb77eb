#include "service/metrics/metrics.h"

#include <utility>

#include "translators/core/codes.h"

namespace jobglot::service {
namespace {

constexpr absl::string_view kUnknownCode = "unknown";

constexpr absl::string_view kNoBackend = "none";
constexpr absl::string_view kUnknownBackend = "unknown";

// A typical call takes tens of microseconds, and the largest file about a second.
constexpr std::array kDurationBuckets = {25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 1e-3, 2.5e-3,
                                         5e-3,  10e-3, 25e-3,  100e-3, 500e-3, 2.5};

void AddCallCounts(absl::Span<const prometheus::Counter> by_code,
                   const std::vector<prometheus::ClientMetric::Label>& labels,
                   prometheus::MetricFamily& calls) {
  for (size_t number = 0; number < by_code.size(); ++number) {
    const auto code = static_cast<absl::StatusCode>(number);
    prometheus::ClientMetric count = by_code[number].Collect();
    const bool usual = code == absl::StatusCode::kOk || code == absl::StatusCode::kInvalidArgument;
    if (!usual && count.counter.value == 0) continue;
    count.label = labels;
    count.label.push_back({"status", absl::StatusCodeToString(code)});
    calls.metric.push_back(std::move(count));
  }
}

}  // namespace

Metrics::Metrics(absl::string_view version)
    : in_flight_(prometheus::BuildGauge()
                     .Name("jobglot_calls_in_flight")
                     .Help("Calls being worked on.")
                     .Register(registry_)
                     .Add({})) {
  prometheus::BuildGauge()
      .Name("jobglot_build_info")
      .Help("Always 1; the label names the running version.")
      .Register(registry_)
      .Add({{"version", std::string(version)}})
      .Set(1);

  auto& diagnostics = prometheus::BuildCounter()
                          .Name("jobglot_diagnostics_total")
                          .Help("Diagnostics raised, by code.")
                          .Register(registry_);
  const auto add = [&](absl::string_view code) {
    diagnostics_[code] = &diagnostics.Add({{"code", std::string(code)}});
  };
  for (const CodeInfo& code : AllCodes()) add(code.name);
  add(kUnknownCode);
}

void Metrics::CountDiagnostic(const v1::Diagnostic& diagnostic) const {
  const auto found = diagnostics_.find(diagnostic.code());
  (found != diagnostics_.end() ? found->second : diagnostics_.at(kUnknownCode))->Increment();
}

CallSeries::Counts::Counts() : duration({kDurationBuckets.begin(), kDurationBuckets.end()}) {}

CallSeries::CallSeries(absl::string_view backend) : backend_(backend) { by_profile_[""]; }

void CallSeries::Record(absl::string_view profile, absl::StatusCode code,
                        std::chrono::duration<double> duration) {
  const std::scoped_lock lock(mutex_);
  Counts& counts = by_profile_[std::string(profile)];
  counts.duration.Observe(duration.count());
  counts.by_code.at(static_cast<size_t>(code)).Increment();
}

CallMetrics CallMetrics::For(absl::Span<const absl::string_view> backends,
                             absl::FunctionRef<bool(const std::string&)> has_profile) const {
  CallMetrics next;
  for (size_t method = 0; method < kMethodNames.size(); ++method) {
    for (const auto& [backend, series] : series_[method]) {
      const std::scoped_lock lock(series->mutex_);
      std::erase_if(series->by_profile_, [&](const auto& each) {
        return !each.first.empty() && !has_profile(each.first);
      });
    }
    const auto add = [&](absl::string_view backend) {
      const auto known = series_[method].find(backend);
      next.series_[method].emplace(backend, known != series_[method].end()
                                                ? known->second
                                                : std::make_shared<CallSeries>(backend));
    };
    add(kNoBackend);
    if (static_cast<Method>(method) > Method::kValidate) continue;
    add(kUnknownBackend);
    for (const absl::string_view name : backends) add(name);
  }
  return next;
}

CallSeries& CallMetrics::Of(Method method, absl::string_view backend) const {
  const auto& by_backend = series_[static_cast<size_t>(method)];
  // A target may go on with a kind, as in "kubernetes:job".
  const auto found =
      by_backend.find(backend.empty() ? kNoBackend : backend.substr(0, backend.find(':')));
  return *(found != by_backend.end() ? found->second : by_backend.at(kUnknownBackend));
}

std::vector<prometheus::MetricFamily> CallMetrics::Collect() const {
  prometheus::MetricFamily calls{"jobglot_calls_total",
                                 "Calls answered, by method, backend, profile and status.",
                                 prometheus::MetricType::Counter,
                                 {}};
  prometheus::MetricFamily durations{"jobglot_call_duration_seconds",
                                     "Time spent on a call.",
                                     prometheus::MetricType::Histogram,
                                     {}};
  for (size_t method = 0; method < kMethodNames.size(); ++method) {
    for (const auto& [backend, series] : series_[method]) {
      const std::scoped_lock lock(series->mutex_);
      for (const auto& [profile, counts] : series->by_profile_) {
        prometheus::ClientMetric& duration =
            durations.metric.emplace_back(counts.duration.Collect());
        duration.label = {{"backend", backend}, {"method", std::string(kMethodNames[method])}};
        // To Prometheus, a label that is missing is one that is empty.
        if (!profile.empty()) duration.label.push_back({"profile", profile});
        AddCallCounts(counts.by_code, duration.label, calls);
      }
    }
  }
  return {std::move(calls), std::move(durations)};
}

}  // namespace jobglot::service
