// The HTTP/1.1 server of the metrics port and the webhook, on Boost.Beast.
//
// One thread serves all connections without blocking, so a stalled client holds no thread. When
// there are too many connections or request bytes, the oldest connections are closed.
#ifndef JOBGLOT_SERVICE_HTTP_SERVER_H_
#define JOBGLOT_SERVICE_HTTP_SERVER_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "service/tls/certificates.h"

namespace jobglot::service {

struct HttpRequest {
  std::string content_type;
  // Decompressed. An error says, in words for the client, that it is too large or is damaged.
  absl::StatusOr<absl::string_view> body;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

struct HttpRoute {
  std::string method;
  // Runs on one of the server's handler threads, and may block.
  std::function<HttpResponse(const HttpRequest&)> handler;
};

struct HttpOptions {
  // Names the port in messages. Its flag is --NAME-listen.
  std::string name;
  // HOST:PORT.
  std::string address;
  // Null means plain text. Each new connection gets the certificates as they are then.
  Certificates* certificates = nullptr;
  size_t most_body_bytes = 0;
  size_t handler_threads = 2;
  // By path.
  std::map<std::string, HttpRoute> routes;
};

class HttpServer {
 public:
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(HttpOptions options);
  // Answers the requests whose handlers have been called for, and closes all other connections.
  virtual ~HttpServer() = default;

  virtual int port() const = 0;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_HTTP_SERVER_H_
