#include "service/tls/certificates.h"

#include <algorithm>
#include <ctime>
#include <limits>
#include <vector>

#include "absl/strings/str_cat.h"
#include "openssl/err.h"
#include "openssl/pem.h"
#include "openssl/ssl.h"
#include "service/log/log.h"
#include "support/files.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

absl::StatusOr<PemFiles> ReadPemFiles(const PemFiles& paths) {
  constexpr size_t kMostBytes = size_t{1} << 20;
  PemFiles pem;
  for (const auto part : {&PemFiles::cert, &PemFiles::key, &PemFiles::client_ca}) {
    if ((paths.*part).empty()) continue;
    JOBGLOT_ASSIGN_OR_RETURN(pem.*part, support::ReadFile(paths.*part, kMostBytes));
  }
  return pem;
}

absl::Status UnusablePem(absl::string_view path, absl::string_view wanted) {
  const absl::string_view cause =
      absl::NullSafeStringView(ERR_reason_error_string(ERR_peek_error()));
  ERR_clear_error();
  return absl::FailedPreconditionError(
      absl::StrCat(path, " does not hold ", wanted, cause.empty() ? "" : ": ", cause));
}

using CertificateChain = std::vector<std::shared_ptr<X509>>;

std::shared_ptr<BIO> StreamOf(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

// Without this callback, OpenSSL would ask the terminal for a password.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return 0; }

// Empty if any certificate is damaged.
CertificateChain ReadChain(const std::string& pem) {
  CertificateChain chain;
  const std::shared_ptr<BIO> stream = StreamOf(pem);
  while (X509* next = PEM_read_bio_X509(stream.get(), nullptr, NoPassword, nullptr))
    chain.emplace_back(next, X509_free);
  if (chain.empty() || ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) return {};
  ERR_clear_error();
  return chain;
}

bool UseChain(const CertificateChain& chain, Identity& identity) {
  identity.expiry = std::numeric_limits<int64_t>::max();
  for (const std::shared_ptr<X509>& each : chain) {
    std::tm end{};
    if (ASN1_TIME_to_tm(X509_get0_notAfter(each.get()), &end) != 1) return false;
    identity.expiry = std::min<int64_t>(identity.expiry, timegm(&end));
    const bool used = each == chain.front()
                          ? SSL_CTX_use_certificate(identity.context.get(), each.get()) == 1
                          : SSL_CTX_add1_chain_cert(identity.context.get(), each.get()) == 1;
    if (!used) return false;
  }
  return !chain.empty();
}

bool UseKey(const std::string& pem, SSL_CTX& context) {
  const std::shared_ptr<EVP_PKEY> key(
      PEM_read_bio_PrivateKey(StreamOf(pem).get(), nullptr, NoPassword, nullptr), EVP_PKEY_free);
  return key != nullptr && SSL_CTX_use_PrivateKey(&context, key.get()) == 1 &&
         SSL_CTX_check_private_key(&context) == 1;
}

bool RequireClientCertificate(const CertificateChain& authorities, SSL_CTX& context) {
  for (const auto& each : authorities)
    X509_STORE_add_cert(SSL_CTX_get_cert_store(&context), each.get());
  SSL_CTX_set_verify(&context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  // Without an ID, OpenSSL fails the handshake of a verified client that resumes its session.
  constexpr unsigned char kSessionId[] = "jobglotd";
  SSL_CTX_set_session_id_context(&context, kSessionId, sizeof(kSessionId));
  return !authorities.empty();
}

absl::StatusOr<std::shared_ptr<const Identity>> LoadIdentity(const absl::StatusOr<PemFiles>& pem,
                                                             const PemFiles& paths) {
  JOBGLOT_RETURN_IF_ERROR(pem.status());
  ERR_clear_error();
  Identity identity{*pem, {SSL_CTX_new(TLS_server_method()), SSL_CTX_free}};
  if (identity.context == nullptr) return absl::InternalError("OpenSSL cannot make a context");
  SSL_CTX_set_min_proto_version(identity.context.get(), TLS1_2_VERSION);
  if (!UseChain(ReadChain(pem->cert), identity))
    return UnusablePem(paths.cert, "a whole certificate chain in PEM");
  if (!UseKey(pem->key, *identity.context)) {
    return UnusablePem(paths.key,
                       absl::StrCat("the key of ", paths.cert, ", in PEM and without a password"));
  }
  if (!paths.client_ca.empty() &&
      !RequireClientCertificate(ReadChain(pem->client_ca), *identity.context))
    return UnusablePem(paths.client_ca, "whole certificates in PEM");
  return std::make_shared<const Identity>(std::move(identity));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Certificates>> Certificates::Open(std::string use, PemFiles paths) {
  if (paths.cert.empty()) return nullptr;
  std::unique_ptr<Certificates> opened(new Certificates(std::move(use), std::move(paths)));
  opened->last_read_ = ReadPemFiles(opened->paths_);
  JOBGLOT_ASSIGN_OR_RETURN(opened->identity_, LoadIdentity(opened->last_read_, opened->paths_));
  return opened;
}

std::shared_ptr<const Identity> Certificates::Current() {
  const std::scoped_lock lock(mutex_);
  absl::StatusOr<PemFiles> read = ReadPemFiles(paths_);
  if (read == last_read_) return identity_;
  last_read_ = std::move(read);
  if (auto loaded = LoadIdentity(last_read_, paths_); loaded.ok()) {
    identity_ = *std::move(loaded);
    Log(LogLevel::kInfo, "certificate_changed", {{"use", use_}});
  } else {
    Log(LogLevel::kWarning, "certificate_kept",
        {{"use", use_}, {"reason", loaded.status().message()}});
  }
  return identity_;
}

prometheus::MetricFamily ExpiryMetric(absl::Span<Certificates* const> all) {
  prometheus::MetricFamily family{"jobglot_certificate_expiry_timestamp_seconds",
                                  "When the certificate that is being served ends.",
                                  prometheus::MetricType::Gauge,
                                  {}};
  for (Certificates* certificates : all) {
    if (certificates == nullptr) continue;
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    metric.label = {{"use", certificates->use()}};
    metric.gauge.value = static_cast<double>(certificates->Current()->expiry);
  }
  return family;
}

}  // namespace jobglot::service
