#include "service/webhook/key_pair.h"

#include "absl/strings/str_cat.h"
#include "openssl/err.h"
#include "openssl/ssl.h"
#include "service/log/log.h"
#include "support/files.h"

namespace jobglot::service {
namespace {

constexpr size_t kMostPemBytes = size_t{1} << 20;

absl::Status UnusablePem(absl::string_view path, absl::string_view wanted) {
  const absl::string_view cause =
      absl::NullSafeStringView(ERR_reason_error_string(ERR_peek_error()));
  ERR_clear_error();
  return absl::FailedPreconditionError(
      absl::StrCat(path, " does not hold ", wanted, cause.empty() ? "" : ": ", cause));
}

absl::StatusOr<std::shared_ptr<SSL_CTX>> LoadTlsContext(const std::string& cert,
                                                        const std::string& key) {
  ERR_clear_error();
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (context == nullptr) return absl::InternalError("OpenSSL cannot make a context");
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // OpenSSL would ask the terminal for a password.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context.get(), cert.c_str()) != 1)
    return UnusablePem(cert, "a whole certificate chain in PEM");
  if (SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return UnusablePem(key, absl::StrCat("the key of ", cert, ", in PEM and without a password"));
  }
  return context;
}

}  // namespace

absl::StatusOr<std::shared_ptr<SSL_CTX>> KeyPair::Current() {
  const std::lock_guard lock(mutex_);
  std::pair files(support::ReadFile(cert_path_, kMostPemBytes),
                  support::ReadFile(key_path_, kMostPemBytes));
  if (files == tried_) return context_;
  tried_ = std::move(files);

  absl::Status readable = tried_.first.status();
  readable.Update(tried_.second.status());
  auto loaded = readable.ok() ? LoadTlsContext(cert_path_, key_path_) : readable;
  if (context_.ok() && !loaded.ok()) {
    Log(LogLevel::kWarning, "webhook_certificate_kept", {{"reason", loaded.status().message()}});
    return context_;
  }
  if (context_.ok()) Log(LogLevel::kInfo, "webhook_certificate_changed");
  context_ = std::move(loaded);
  return context_;
}

}  // namespace jobglot::service
