#include "service/rpc/credentials.h"

#include <string>
#include <utility>

#include "grpc/grpc.h"
#include "grpc/grpc_security.h"

namespace jobglot::service {
namespace {

// On the C API, because the C++ one's file watcher takes a certificate with another's key, as it
// finds them in the middle of a renewal.
class RenewedCredentials final : public grpc::ServerCredentials {
 public:
  explicit RenewedCredentials(Certificates& certificates) : certificates_(certificates) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    const auto demand = certificates_.Current()->pem.client_ca.empty()
                            ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                            : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(demand, Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // gRPC calls it before each handshake, one call at a time.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* data, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<RenewedCredentials*>(data);
    const std::shared_ptr<const Identity> current = self.certificates_.Current();
    if (std::exchange(self.given_, current) == current)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const PemFiles& pem = current->pem;
    const grpc_ssl_pem_key_cert_pair pair = {pem.key.c_str(), pem.cert.c_str()};
    // gRPC aborts without authorities, even where it asks no client for a certificate.
    const std::string& authorities = pem.client_ca.empty() ? pem.cert : pem.client_ca;
    *config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  Certificates& certificates_;
  std::shared_ptr<const Identity> given_;
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(Certificates* certificates) {
  if (certificates == nullptr) return grpc::InsecureServerCredentials();
  return std::make_shared<RenewedCredentials>(*certificates);
}

}  // namespace jobglot::service
