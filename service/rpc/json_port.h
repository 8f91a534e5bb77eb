// Serves the methods as JSON over HTTP, as the Connect protocol's unary calls, and their OpenAPI
// document.
#ifndef JOBGLOT_SERVICE_RPC_JSON_PORT_H_
#define JOBGLOT_SERVICE_RPC_JSON_PORT_H_

#include <memory>

#include "absl/status/statusor.h"
#include "service/http/server.h"
#include "service/rpc/translation_service.h"

namespace jobglot::service {

// `options` need no name and no routes. The service must outlive the server.
absl::StatusOr<std::unique_ptr<HttpServer>> StartJsonPort(HttpOptions options,
                                                          TranslationService& service);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_JSON_PORT_H_
