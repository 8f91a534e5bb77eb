// The HTTP/1.1 server of the metrics port, the webhook and the JSON port, on Boost.Beast.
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

// What it refers to lasts until the request is answered.
struct HttpRequest {
  // The value of the header with this name, or empty.
  std::function<absl::string_view(const char* name)> header;
  // Decompressed. An error says, in words for the client, that it is too large or is damaged.
  absl::StatusOr<absl::string_view> body;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

// Call it once, from any thread.
using HttpResponder = std::function<void(HttpResponse)>;

struct HttpRoute {
  std::string method;
  // Runs on one of the server's handler threads, and may block.
  std::function<HttpResponse(const HttpRequest&)> handler;
  // In its place, for a request that is answered later.
  std::function<void(HttpRequest, HttpResponder)> start;
};

struct HttpOptions {
  // Names the port in messages. Its flag is --NAME-listen.
  std::string name;
  // HOST:PORT.
  std::string address;
  // Null means plain text. Each new connection gets the certificates as they are then.
  Certificates* certificates = nullptr;
  size_t most_body_bytes = 0;
  // Of the responses that are not yet read. Beyond it, all but the newest lose their connections.
  size_t most_unsent_bytes = size_t{64} << 20;
  // Otherwise each connection takes one request.
  bool keeps_connections = false;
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
