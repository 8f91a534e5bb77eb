// The server's end of one TLS connection, which never waits longer than it is let.
#ifndef JOBGLOT_SERVICE_WEBHOOK_TLS_CONNECTION_H_
#define JOBGLOT_SERVICE_WEBHOOK_TLS_CONNECTION_H_

#include <sys/types.h>

#include <cstddef>
#include <functional>

#include "absl/functional/function_ref.h"
#include "openssl/types.h"

namespace jobglot::service {

class TlsConnection {
 public:
  // Takes over `socket`, which must not block. `patient` is asked again and again while the peer
  // keeps the connection waiting; once it says no, the operation fails.
  TlsConnection(int socket, SSL_CTX& context, std::function<bool()> patient);
  TlsConnection(const TlsConnection&) = delete;
  ~TlsConnection();

  bool Handshake();

  // Each gives the number of bytes, or -1.
  ssize_t Read(char* bytes, size_t size);
  ssize_t Write(const char* bytes, size_t size);

  // Discards up to `most_bytes` until the peer closes. To close on unread bytes would reset the
  // connection, and the peer could lose the answer.
  void Finish(size_t most_bytes);

  int socket() const { return socket_; }

 private:
  int Retry(absl::FunctionRef<int()> operation);

  const int socket_;
  SSL* const tls_;
  const std::function<bool()> patient_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WEBHOOK_TLS_CONNECTION_H_
