// A server's certificate and key, as their files have them now.
#ifndef JOBGLOT_SERVICE_WEBHOOK_KEY_PAIR_H_
#define JOBGLOT_SERVICE_WEBHOOK_KEY_PAIR_H_

#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "openssl/types.h"

namespace jobglot::service {

// Safe to use from many threads.
class KeyPair {
 public:
  KeyPair(std::string cert_path, std::string key_path)
      : cert_path_(std::move(cert_path)), key_path_(std::move(key_path)) {}

  // Reads the files, and gives the last pair that was sound. Fails only if none ever was.
  absl::StatusOr<std::shared_ptr<SSL_CTX>> Current();

 private:
  const std::string cert_path_;
  const std::string key_path_;

  std::mutex mutex_;
  // What the files held when they were last tried.
  std::pair<absl::StatusOr<std::string>, absl::StatusOr<std::string>> tried_;
  absl::StatusOr<std::shared_ptr<SSL_CTX>> context_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WEBHOOK_KEY_PAIR_H_
