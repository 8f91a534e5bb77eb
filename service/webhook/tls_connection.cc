#include "service/webhook/tls_connection.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "openssl/err.h"
#include "openssl/ssl.h"

namespace jobglot::service {

TlsConnection::TlsConnection(int socket, SSL_CTX& context, std::function<bool()> patient)
    : socket_(socket), tls_(SSL_new(&context)), patient_(std::move(patient)) {}

TlsConnection::~TlsConnection() {
  SSL_free(tls_);
  close(socket_);
}

bool TlsConnection::Handshake() {
  return tls_ != nullptr && SSL_set_fd(tls_, socket_) == 1 &&
         Retry([this] { return SSL_accept(tls_); }) > 0;
}

ssize_t TlsConnection::Read(char* bytes, size_t size) {
  return Retry([&] { return SSL_read(tls_, bytes, static_cast<int>(size)); });
}

ssize_t TlsConnection::Write(const char* bytes, size_t size) {
  return Retry([&] { return SSL_write(tls_, bytes, static_cast<int>(size)); });
}

void TlsConnection::Finish(size_t most_bytes) {
  SSL_shutdown(tls_);
  std::array<char, 16384> block;
  for (size_t discarded = 0; discarded < most_bytes;) {
    const ssize_t size = Read(block.data(), block.size());
    if (size < 0) return;
    discarded += size;
  }
}

int TlsConnection::Retry(absl::FunctionRef<int()> operation) {
  constexpr int kMillisecondsBetweenAsks = 50;
  while (true) {
    ERR_clear_error();
    const int result = operation();
    if (result > 0) return result;
    const int error = SSL_get_error(tls_, result);
    if ((error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) || !patient_()) return -1;
    pollfd awaited{.fd = socket_};
    awaited.events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    poll(&awaited, 1, kMillisecondsBetweenAsks);
  }
}

}  // namespace jobglot::service
