// TLS for gRPC, with certificates that are renewed while it serves.
#ifndef JOBGLOT_SERVICE_RPC_CREDENTIALS_H_
#define JOBGLOT_SERVICE_RPC_CREDENTIALS_H_

#include <memory>

#include "grpcpp/security/server_credentials.h"
#include "service/tls/certificates.h"

namespace jobglot::service {

// Each new connection gets the current certificates, which must outlive the server. Null means
// plain text.
std::shared_ptr<grpc::ServerCredentials> CredentialsOf(Certificates* certificates);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_CREDENTIALS_H_
