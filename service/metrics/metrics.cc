#include "service/metrics/metrics.h"

#include <vector>

#include "translators/core/codes.h"

namespace jobglot::service {
namespace {

constexpr absl::string_view kNoBackend = "none";
constexpr absl::string_view kUnknownLabel = "unknown";

// A typical call takes tens of microseconds, and the largest file about a second.
constexpr std::array kDurationBuckets = {25e-6, 50e-6, 100e-6, 250e-6, 500e-6, 1e-3, 2.5e-3,
                                         5e-3,  10e-3, 25e-3,  100e-3, 500e-3, 2.5};

template <typename Builder>
auto& AddFamily(prometheus::Registry& registry, Builder builder, const char* name,
                const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

}  // namespace

CallSeries::CallSeries(prometheus::Family<prometheus::Counter>& calls,
                       prometheus::Family<prometheus::Histogram>& durations,
                       absl::string_view method, absl::string_view backend)
    : calls_(calls),
      labels_{{"method", std::string(method)}, {"backend", std::string(backend)}},
      duration_(
          durations.Add(labels_, std::vector(kDurationBuckets.begin(), kDurationBuckets.end()))),
      succeeded_(CounterOf(absl::StatusCode::kOk)),
      refused_(CounterOf(absl::StatusCode::kInvalidArgument)) {}

void CallSeries::Record(absl::StatusCode code, std::chrono::duration<double> duration) const {
  duration_.Observe(duration.count());
  if (code == absl::StatusCode::kOk) {
    succeeded_.Increment();
  } else if (code == absl::StatusCode::kInvalidArgument) {
    refused_.Increment();
  } else {
    CounterOf(code).Increment();
  }
}

prometheus::Counter& CallSeries::CounterOf(absl::StatusCode code) const {
  prometheus::Labels labels = labels_;
  labels.emplace("status", absl::StatusCodeToString(code));
  return calls_.Add(labels);
}

const CallSeries& CallMetrics::Of(Method method, absl::string_view backend) const {
  const auto& by_backend = series_[static_cast<size_t>(method)];
  const auto found = by_backend.find(backend.empty() ? kNoBackend : backend);
  return found != by_backend.end() ? found->second : by_backend.at(kUnknownLabel);
}

Metrics::Metrics(absl::string_view version)
    : registry_(std::make_shared<prometheus::Registry>()),
      calls_(AddFamily(*registry_, prometheus::BuildCounter(), "jobglot_calls_total",
                       "Calls answered, by method, backend and status.")),
      durations_(AddFamily(*registry_, prometheus::BuildHistogram(),
                           "jobglot_call_duration_seconds", "Time spent working on a call.")),
      in_flight_(AddFamily(*registry_, prometheus::BuildGauge(), "jobglot_calls_in_flight",
                           "Calls being worked on.")
                     .Add({})) {
  AddFamily(*registry_, prometheus::BuildGauge(), "jobglot_build_info",
            "Always 1; the label names the running version.")
      .Add({{"version", std::string(version)}})
      .Set(1);

  auto& diagnostics = AddFamily(*registry_, prometheus::BuildCounter(), "jobglot_diagnostics_total",
                                "Diagnostics raised, by code.");
  const auto add = [&](absl::string_view code) {
    diagnostics_[code] = &diagnostics.Add({{"code", std::string(code)}});
  };
  for (const CodeInfo& code : AllCodes()) add(code.name);
  add(kUnknownLabel);
}

CallMetrics Metrics::ForBackends(absl::Span<const absl::string_view> names) const {
  CallMetrics metrics;
  for (size_t method = 0; method < kMethodNames.size(); ++method) {
    const auto add = [&](absl::string_view backend) {
      metrics.series_[method].try_emplace(backend, calls_, durations_, kMethodNames[method],
                                          backend);
    };
    add(kNoBackend);
    if (static_cast<Method>(method) == Method::kListBackends) continue;
    add(kUnknownLabel);
    for (const absl::string_view name : names) add(name);
  }
  return metrics;
}

void Metrics::CountDiagnostic(const v1::Diagnostic& diagnostic) const {
  const auto found = diagnostics_.find(diagnostic.code());
  (found != diagnostics_.end() ? found->second : diagnostics_.at(kUnknownLabel))->Increment();
}

}  // namespace jobglot::service
