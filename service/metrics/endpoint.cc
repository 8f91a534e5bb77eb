#include "service/metrics/endpoint.h"

#include <exception>
#include <utility>

#include "absl/memory/memory.h"
#include "absl/strings/str_cat.h"

namespace jobglot::service {
namespace {

class Gathered final : public prometheus::Collectable {
 public:
  explicit Gathered(MetricsEndpoint::Gather gather) : gather_(std::move(gather)) {}

  std::vector<prometheus::MetricFamily> Collect() const override { return gather_(); }

 private:
  MetricsEndpoint::Gather gather_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<MetricsEndpoint>> MetricsEndpoint::Start(const std::string& address,
                                                                        const Metrics& metrics,
                                                                        Gather more) {
  try {
    auto endpoint = absl::WrapUnique(new MetricsEndpoint(address));
    endpoint->more_ = std::make_shared<Gathered>(std::move(more));
    endpoint->exposer_.RegisterCollectable(metrics.registry());
    endpoint->exposer_.RegisterCollectable(endpoint->more_);
    return endpoint;
  } catch (const std::exception&) {
    return absl::UnavailableError(absl::StrCat(
        "cannot serve metrics on ", address,
        ": the port is in use or not allowed, or the host is not an IPv4 address of this "
        "machine; choose another address with --metrics-listen"));
  }
}

}  // namespace jobglot::service
