// The validating admission webhook, over HTTPS.
#ifndef JOBGLOT_SERVICE_WEBHOOK_WEBHOOK_H_
#define JOBGLOT_SERVICE_WEBHOOK_WEBHOOK_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "service/config/snapshot.h"
#include "service/metrics/metrics.h"
#include "service/tls/certificates.h"

namespace jobglot::service {

class Webhook {
 public:
  // Answers POST /validate at HOST:PORT until it is destroyed. `snapshot` and `metrics` must
  // outlive it.
  static absl::StatusOr<std::unique_ptr<Webhook>> Start(const std::string& address,
                                                        Certificates& certificates,
                                                        const CurrentSnapshot& snapshot,
                                                        const Metrics& metrics);
  virtual ~Webhook() = default;

  virtual int port() const = 0;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WEBHOOK_WEBHOOK_H_
