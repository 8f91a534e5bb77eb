// A server's certificate and key, and whom it trusts, as their files have them now.
#ifndef JOBGLOT_SERVICE_TLS_CERTIFICATES_H_
#define JOBGLOT_SERVICE_TLS_CERTIFICATES_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "openssl/types.h"
#include "prometheus/metric_family.h"

namespace jobglot::service {

// The paths of three PEM files, or their contents.
struct PemFiles {
  std::string cert;
  std::string key;
  // Empty: clients need no certificate.
  std::string client_ca;

  bool operator==(const PemFiles&) const = default;
};

// One set of the files, checked to fit together.
struct Identity {
  PemFiles pem;
  // For OpenSSL servers. With a client_ca, it requires a client certificate.
  std::shared_ptr<SSL_CTX> context;
  // In seconds since 1970, of whichever certificate in the chain ends first.
  int64_t expiry = 0;
};

// Safe to use from many threads.
class Certificates {
 public:
  // `use` names the port in logs and metrics. Null if `paths` names no certificate.
  static absl::StatusOr<std::unique_ptr<Certificates>> Open(std::string use, PemFiles paths);

  // Reads the files again. While they are unusable, as in the middle of a renewal, it returns the
  // last usable identity.
  std::shared_ptr<const Identity> Current();

  const std::string& use() const { return use_; }

 private:
  Certificates(std::string use, PemFiles paths) : use_(std::move(use)), paths_(std::move(paths)) {}

  const std::string use_;
  const PemFiles paths_;

  std::mutex mutex_;
  absl::StatusOr<PemFiles> last_read_;
  std::shared_ptr<const Identity> identity_;
};

// Entries may be null.
prometheus::MetricFamily ExpiryMetric(absl::Span<Certificates* const> all);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_TLS_CERTIFICATES_H_
