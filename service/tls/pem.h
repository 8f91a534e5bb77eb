// Certificates and keys from PEM text, for the daemon as a server and as a client.
#ifndef JOBGLOT_SERVICE_TLS_PEM_H_
#define JOBGLOT_SERVICE_TLS_PEM_H_

#include <memory>
#include <string>
#include <vector>

#include "openssl/types.h"

namespace jobglot::service {

using CertificateChain = std::vector<std::shared_ptr<X509>>;

// Those before the first that is damaged. OpenSSL's error queue says why the reading ended.
CertificateChain CertificatesIn(const std::string& pem);

// Null if there is none, or if it needs a password.
std::shared_ptr<EVP_PKEY> PrivateKeyIn(const std::string& pem);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_TLS_PEM_H_
