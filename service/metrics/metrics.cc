#include "service/metrics/metrics.h"

#include <string>

#include "translators/core/codes.h"

namespace jobglot::service {
namespace {

constexpr absl::string_view kUnknownCode = "unknown";

template <typename Builder>
auto& AddFamily(prometheus::Registry& registry, Builder builder, const char* name,
                const char* help) {
  return builder.Name(name).Help(help).Register(registry);
}

}  // namespace

Metrics::Metrics(absl::string_view version)
    : registry_(std::make_shared<prometheus::Registry>()),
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
  add(kUnknownCode);
}

void Metrics::CountDiagnostic(const v1::Diagnostic& diagnostic) const {
  const auto found = diagnostics_.find(diagnostic.code());
  (found != diagnostics_.end() ? found->second : diagnostics_.at(kUnknownCode))->Increment();
}

}  // namespace jobglot::service
