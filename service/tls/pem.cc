#include "service/tls/pem.h"

#include "openssl/pem.h"

namespace jobglot::service {
namespace {

std::shared_ptr<BIO> StreamOf(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

// Without it, OpenSSL would ask the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return 0; }

}  // namespace

CertificateChain CertificatesIn(const std::string& pem) {
  CertificateChain chain;
  const std::shared_ptr<BIO> stream = StreamOf(pem);
  while (X509* next = PEM_read_bio_X509(stream.get(), nullptr, NoPassword, nullptr))
    chain.emplace_back(next, X509_free);
  return chain;
}

std::shared_ptr<EVP_PKEY> PrivateKeyIn(const std::string& pem) {
  return {PEM_read_bio_PrivateKey(StreamOf(pem).get(), nullptr, NoPassword, nullptr),
          EVP_PKEY_free};
}

}  // namespace jobglot::service
