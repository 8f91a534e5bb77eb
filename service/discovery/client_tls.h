// Has OpenSSL check the API server, and show it the daemon's certificate.
#ifndef JOBGLOT_SERVICE_DISCOVERY_CLIENT_TLS_H_
#define JOBGLOT_SERVICE_DISCOVERY_CLIENT_TLS_H_

#include <openssl/types.h>

#include <string>

#include "absl/status/status.h"
#include "service/discovery/connection.h"

namespace jobglot::service {

// If a handshake refuses the server, `distrust` is set to the cause. It must outlive `context`.
absl::Status SetUpClientTls(const Connection& connection, SSL_CTX* context, std::string& distrust);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_CLIENT_TLS_H_
