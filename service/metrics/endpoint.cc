#include "service/metrics/endpoint.h"

#include <exception>

#include "absl/strings/str_cat.h"

namespace jobglot::service {

absl::StatusOr<std::unique_ptr<prometheus::Exposer>> ExposeMetrics(const Metrics& metrics,
                                                                   const std::string& address) {
  try {
    auto exposer = std::make_unique<prometheus::Exposer>(address);
    exposer->RegisterCollectable(metrics.registry());
    return exposer;
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat(
        "cannot serve metrics on ", address,
        ": the port is in use or not allowed, or the host is not an IPv4 address of this "
        "machine; choose another address with --metrics-listen"));
  }
}

}  // namespace jobglot::service
