// The validating admission webhook, over HTTPS.
#ifndef JOBGLOT_SERVICE_WEBHOOK_WEBHOOK_H_
#define JOBGLOT_SERVICE_WEBHOOK_WEBHOOK_H_

#include <memory>
#include <string>

#include "service/config/snapshot.h"
#include "service/http/server.h"
#include "service/metrics/metrics.h"

namespace jobglot::service {

// Answers POST /validate with a verdict on the ConfigMap in the API server's AdmissionReview. A
// review changes nothing, so a dry run is like any other. The references must outlive the server.
absl::StatusOr<std::unique_ptr<HttpServer>> StartWebhook(const std::string& address,
                                                         Certificates& certificates,
                                                         const CurrentSnapshot& snapshot,
                                                         const Metrics& metrics);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WEBHOOK_WEBHOOK_H_
