#include "service/discovery/client_tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <memory>

#include "absl/cleanup/cleanup.h"
#include "service/tls/pem.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

absl::Status TrustAuthority(const Credential& authority, SSL_CTX* context) {
  JOBGLOT_ASSIGN_OR_RETURN(const std::string pem, authority.Read());
  if (pem.empty()) {
    SSL_CTX_set_default_verify_paths(context);
    return absl::OkStatus();
  }
  const CertificateChain certificates = CertificatesIn(pem);
  if (certificates.empty()) {
    return absl::FailedPreconditionError("the certificate authority holds no PEM certificate");
  }
  for (const std::shared_ptr<X509>& each : certificates) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context), each.get());
  }
  return absl::OkStatus();
}

absl::Status ShowCertificate(const Connection& connection, SSL_CTX* context) {
  JOBGLOT_ASSIGN_OR_RETURN(const std::string chain_pem, connection.certificate.Read());
  JOBGLOT_ASSIGN_OR_RETURN(const std::string key_pem, connection.key.Read());
  if (chain_pem.empty() && key_pem.empty()) return absl::OkStatus();
  const CertificateChain chain = CertificatesIn(chain_pem);
  const std::shared_ptr<EVP_PKEY> key = PrivateKeyIn(key_pem);
  if (chain.empty() || key == nullptr ||
      SSL_CTX_use_cert_and_key(context, chain.front().get(), key.get(), nullptr, 1) != 1) {
    return absl::FailedPreconditionError(
        "the client certificate and key must be a pair, in PEM and without a passphrase");
  }
  for (size_t i = 1; i < chain.size(); ++i) SSL_CTX_add1_chain_cert(context, chain[i].get());
  return absl::OkStatus();
}

int VerifyAndExplain(X509_STORE_CTX* store, void* distrust) {
  if (X509_verify_cert(store) == 1) return 1;
  *static_cast<std::string*>(distrust) =
      X509_verify_cert_error_string(X509_STORE_CTX_get_error(store));
  return 0;
}

}  // namespace

absl::Status SetUpClientTls(const Connection& connection, SSL_CTX* context, std::string& distrust) {
  // An error left in the thread's queue would be taken for one of the handshake.
  const absl::Cleanup clear_errors = ERR_clear_error;
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(context, VerifyAndExplain, &distrust);

  // As kubectl does: an authority need not be a root, and a common name counts for nothing.
  X509_VERIFY_PARAM* checks = SSL_CTX_get0_param(context);
  X509_VERIFY_PARAM_set_flags(checks, X509_V_FLAG_PARTIAL_CHAIN);
  X509_VERIFY_PARAM_set_hostflags(
      checks, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  const std::string& name = connection.server_name;
  if (X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str()) != 1 &&
      X509_VERIFY_PARAM_set1_host(checks, name.c_str(), name.size()) != 1) {
    return absl::FailedPreconditionError("the server's name is neither an address nor a host's");
  }
  JOBGLOT_RETURN_IF_ERROR(TrustAuthority(connection.authority, context));
  return ShowCertificate(connection, context);
}

}  // namespace jobglot::service
