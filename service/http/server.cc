#include "service/http/server.h"

#include <array>
#include <chrono>
#include <exception>
#include <optional>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "boost/asio/ip/tcp.hpp"
#include "boost/asio/post.hpp"
#include "boost/asio/ssl/stream.hpp"
#include "boost/asio/steady_timer.hpp"
#include "boost/asio/thread_pool.hpp"
#include "boost/asio/write.hpp"
#include "boost/beast/core/flat_buffer.hpp"
#include "boost/beast/http/parser.hpp"
#include "boost/beast/http/string_body.hpp"
#include "boost/beast/http/write.hpp"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/gzip_stream.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "service/log/log.h"

namespace jobglot::service {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace io = google::protobuf::io;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Request = http::request<http::string_body>;
using Response = http::response<http::string_body>;

constexpr size_t kMostConnections = 256;
// The memory for all request bodies together, as a multiple of the largest body.
constexpr size_t kMostWholeBodies = 4;
constexpr size_t kMostHeaderBytes = size_t{32} << 10;
constexpr size_t kBytesPerRead = size_t{16} << 10;
// A client has this long to send its whole request, and as long again to read the response.
constexpr std::chrono::milliseconds kClientTimeout{10'000};
// The same, while the process is out of file descriptors or is stopping.
constexpr std::chrono::milliseconds kShortClientTimeout{500};
constexpr std::chrono::milliseconds kAcceptRetryDelay{50};

// `parse_error` is what the parser said of the body. A gzip body is inflated into `inflated`.
absl::StatusOr<absl::string_view> BodyOf(const Request& request, error_code parse_error,
                                         size_t most_bytes, std::string& inflated) {
  const auto encoding = request[http::field::content_encoding];
  bool damaged = parse_error || !encoding.empty();
  if (!parse_error && encoding == "gzip") {
    io::ArrayInputStream compressed(request.body().data(), static_cast<int>(request.body().size()));
    io::GzipInputStream stream(&compressed);
    const void* block = nullptr;
    for (int size = 0; inflated.size() <= most_bytes && stream.Next(&block, &size);)
      inflated.append(static_cast<const char*>(block), size);
    damaged = stream.ZlibErrorMessage() != nullptr;
  }
  if (parse_error == http::error::body_limit || inflated.size() > most_bytes) {
    return absl::ResourceExhaustedError(
        most_bytes % (1 << 20) == 0
            ? absl::StrCat("the body is larger than ", most_bytes >> 20, " MiB")
            : absl::StrCat("the body is larger than ", most_bytes, " bytes"));
  }
  if (damaged) return absl::InvalidArgumentError("the body is cut short, or wrongly encoded");
  return absl::string_view(encoding.empty() ? request.body() : inflated);
}

std::string Gzipped(const std::string& text) {
  std::string compressed;
  io::StringOutputStream output(&compressed);
  io::GzipOutputStream stream(&output);
  io::CodedOutputStream(&stream).WriteString(text);
  stream.Close();
  return compressed;
}

const HttpRoute* RouteOf(const HttpOptions& options, const Request& request) {
  const auto target = request.target();
  const auto route = options.routes.find(std::string(target.substr(0, target.find('?'))));
  return route == options.routes.end() ? nullptr : &route->second;
}

void Dispatch(const HttpOptions& options, const Request& request, error_code parse_error,
              std::string& inflated, const HttpResponder& respond) {
  const HttpRoute* route = RouteOf(options, request);
  if (route == nullptr) return respond({404, "there is nothing at this path\n"});
  if (request.method_string() != route->method)
    return respond({405, absl::StrCat("this path takes only ", route->method, "\n")});
  HttpRequest given = {[&request](const char* name) {
                         return absl::string_view(request[name].data(), request[name].size());
                       },
                       BodyOf(request, parse_error, options.most_body_bytes, inflated)};
  if (route->start) return route->start(std::move(given), respond);
  try {
    respond(route->handler(given));
  } catch (const std::exception&) {
    Log(LogLevel::kWarning, absl::StrCat(options.name, "_request_failed"));
    respond({500, "the request could not be handled\n"});
  }
}

// The bytes of a response.
struct Output {
  std::string header;
  std::string body;
};

Output OutputFor(const HttpOptions& options, const Request& request, HttpResponse answer,
                 bool keeps_connection) {
  Response response;
  response.result(answer.status);
  if (response.result() == http::status::method_not_allowed)
    response.set(http::field::allow, RouteOf(options, request)->method);
  response.set(http::field::content_type, answer.content_type);
  const bool gzip = absl::StrContains(std::string(request[http::field::accept_encoding]), "gzip");
  if (gzip) response.set(http::field::content_encoding, "gzip");
  response.body() = gzip ? Gzipped(answer.body) : std::move(answer.body);
  response.keep_alive(keeps_connection);
  response.prepare_payload();
  return {(std::ostringstream() << response.base()).str(), std::move(response.body())};
}

class HttpConnection;

// What a server shares with its connections. Handler threads read only `options`.
struct HttpPort {
  explicit HttpPort(HttpOptions given) : options(std::move(given)) {}

  // Closes the oldest connections until the limits on their number and their bodies hold.
  void ShedLoad() const;
  // The same for their unsent responses. `newest` stays, so that one of any size can be
  // sent.
  void ShedResponses(const HttpConnection& newest) const;
  // Closes each connection that was accepted before `time`, unless its handler is running.
  void CloseOlderThan(Clock::time_point time) const;

  const HttpOptions options;
  asio::io_context loop;
  asio::thread_pool handlers{options.handler_threads};
  // Oldest first.
  std::vector<std::shared_ptr<HttpConnection>> connections;
  bool stopping = false;
};

// Goes through these steps: TLS handshake, Read and Parse, Handle, Respond, and Drain or Restart.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(tcp::socket socket, HttpPort& port) : port_(port), socket_(std::move(socket)) {}

  void Start() {
    ExpectRequest();
    if (port_.options.certificates == nullptr) return Read(0);
    const std::shared_ptr<const Identity> identity = port_.options.certificates->Current();
    SSL_CTX_up_ref(identity->context.get());  // Asio's wrapper releases one reference.
    asio::ssl::context context(identity->context.get());
    tls_.emplace(socket_, context);
    tls_->async_handshake(asio::ssl::stream_base::server, Then(&HttpConnection::Read));
  }

  void Close() {
    error_code ignored;
    socket_.close(ignored);
    timer_.cancel();
    std::erase(port_.connections, shared_from_this());
  }

  bool handling() const { return handling_; }
  Clock::time_point accepted() const { return accepted_; }
  size_t body_bytes() const { return parser_->get().body().size(); }
  size_t unsent_bytes() const { return output_.body.size(); }

 private:
  // Takes the number of bytes that the operation before it has read or written.
  using Step = void (HttpConnection::*)(size_t);

  // A completion handler that goes on with `step`, or closes the connection after an error.
  struct Continuation {
    std::shared_ptr<HttpConnection> connection;
    Step step;

    void operator()(error_code error, size_t bytes = 0) const {
      if (error || !connection->socket_.is_open()) return connection->Close();
      (*connection.*step)(bytes);
    }
  };

  Continuation Then(Step step) { return {shared_from_this(), step}; }

  void CloseAfter(Clock::duration timeout) {
    timer_.expires_after(timeout);
    timer_.async_wait([self = shared_from_this()](error_code cancelled) {
      if (!cancelled) self->Close();
    });
  }

  void ExpectRequest() {
    parser_ = std::make_unique<http::request_parser<http::string_body>>();
    parser_->header_limit(kMostHeaderBytes);
    parser_->body_limit(port_.options.most_body_bytes);
    received_ = 0;
    accepted_ = Clock::now();
    CloseAfter(kClientTimeout);
  }

  void Read(size_t /*bytes*/) {
    const auto space = input_.prepare(kBytesPerRead);
    if (tls_) return tls_->async_read_some(space, Then(&HttpConnection::Parse));
    socket_.async_read_some(space, Then(&HttpConnection::Parse));
  }

  void Write(Output output, Step next) {
    output_ = std::move(output);
    const std::array parts = {asio::buffer(output_.header), asio::buffer(output_.body)};
    if (tls_) return asio::async_write(*tls_, parts, Then(next));
    asio::async_write(socket_, parts, Then(next));
  }

  // Feeds the parser by hand: http::async_read of Boost 1.74 applies the header limit to
  // each read rather than to their sum.
  void Parse(size_t bytes) {
    input_.commit(bytes);
    received_ += bytes;
    error_code error;
    while (!error && !parser_->is_done()) {
      input_.consume(parser_->put(input_.data(), error));
      if (!error && !parser_->is_done() && input_.size() == 0) error = http::error::need_more;
    }
    port_.ShedLoad();
    if (!socket_.is_open()) return;
    if (error != http::error::need_more) return Handle(error);
    // After the header, what stays unparsed is a chunk's size line or the trailer.
    if ((parser_->is_header_done() ? input_.size() : received_) > kMostHeaderBytes)
      return Handle(http::error::header_limit);
    if (parser_->is_header_done() && parser_->get().erase(http::field::expect) > 0)
      return Write({"HTTP/1.1 100 Continue\r\n\r\n"}, &HttpConnection::Read);
    Read(0);
  }

  void Handle(error_code parse_error) {
    handling_ = true;
    timer_.cancel();
    // If a review met an idle connection just as it was closed, the review would be lost,
    // and the API server would store its ConfigMap unchecked. So the webhook keeps none.
    const bool keeps =
        port_.options.keeps_connections && !parse_error && parser_->get().keep_alive();
    // The work guard keeps the loop running until the response is back.
    HttpResponder respond = [self = shared_from_this(), keeps,
                             work =
                                 asio::make_work_guard(port_.loop)](HttpResponse answer) mutable {
      Output output =
          OutputFor(self->port_.options, self->parser_->get(), std::move(answer), keeps);
      asio::post(work.get_executor(), [self, keeps, output = std::move(output)]() mutable {
        self->Respond(std::move(output), keeps);
      });
    };
    asio::post(port_.handlers, [this, parse_error, respond = std::move(respond)] {
      // A Content-Length that is too large stops the parser just short of the header's end.
      if (!parser_->is_header_done() && parse_error != http::error::body_limit)
        return respond({400, "the header is malformed, or too large\n"});
      Dispatch(port_.options, parser_->get(), parse_error, inflated_, respond);
    });
  }

  void Respond(Output output, bool keeps_connection) {
    handling_ = false;
    std::string().swap(parser_->get().body());
    std::string().swap(inflated_);
    CloseAfter(port_.stopping ? kShortClientTimeout : kClientTimeout);
    Write(std::move(output),
          keeps_connection && !port_.stopping ? &HttpConnection::Restart : &HttpConnection::Drain);
    port_.ShedResponses(*this);
  }

  void Restart(size_t /*bytes*/) {
    std::string().swap(output_.body);
    ExpectRequest();
    input_.size() > 0 ? Parse(0) : Read(0);
  }

  // Discards input until the client closes. Closing with unread input would reset the connection,
  // and a client that is still sending would lose the response.
  void Drain(size_t /*bytes*/) {
    std::string().swap(output_.body);
    error_code ignored;
    socket_.shutdown(tcp::socket::shutdown_send, ignored);
    socket_.async_read_some(input_.prepare(kBytesPerRead), Then(&HttpConnection::Drain));
  }

  HttpPort& port_;
  // Of the connection or, if it is kept, of its last request.
  Clock::time_point accepted_;
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer timer_{port_.loop};
  boost::beast::flat_buffer input_;
  size_t received_ = 0;
  std::unique_ptr<http::request_parser<http::string_body>> parser_;
  std::string inflated_;
  bool handling_ = false;
  Output output_;
};

void HttpPort::ShedLoad() const {
  size_t bytes = 0;
  for (const auto& each : connections) bytes += each->body_bytes();
  for (const auto& each : std::vector(connections)) {
    const bool too_many = connections.size() > kMostConnections;
    if (!too_many && bytes <= kMostWholeBodies * options.most_body_bytes) return;
    if (each->handling() || (!too_many && each->body_bytes() == 0)) continue;
    bytes -= each->body_bytes();
    each->Close();
  }
}

void HttpPort::ShedResponses(const HttpConnection& newest) const {
  size_t bytes = 0;
  for (const auto& each : connections) bytes += each->unsent_bytes();
  for (size_t i = 0; i < connections.size() && bytes > options.most_unsent_bytes;) {
    const std::shared_ptr<HttpConnection> each = connections[i];
    if (each.get() == &newest || each->unsent_bytes() == 0) {
      ++i;
      continue;
    }
    bytes -= each->unsent_bytes();
    each->Close();
  }
}

void HttpPort::CloseOlderThan(Clock::time_point time) const {
  for (const auto& each : std::vector(connections)) {
    if (!each->handling() && each->accepted() < time) each->Close();
  }
}

// A host name may have several addresses. IPv4 is preferred, so that localhost is
// 127.0.0.1.
tcp::endpoint ResolveAddress(asio::io_context& loop, absl::string_view address) {
  const size_t colon = address.rfind(':');
  const std::string host(absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
  const auto found = tcp::resolver(loop).resolve(host, std::string(address.substr(colon + 1)));
  for (const auto& each : found) {
    if (each.endpoint().address().is_v4()) return each;
  }
  return *found.begin();
}

class BeastServer final : public HttpServer {
 public:
  // Throws if it cannot listen.
  explicit BeastServer(HttpOptions options) : port_(std::move(options)) {
    Accept();
    thread_ = std::jthread([this] { port_.loop.run(); });
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): posting throws only when memory has run
  // out.
  ~BeastServer() override {
    asio::post(port_.loop, [this] {
      port_.stopping = true;
      acceptor_.close();
      port_.CloseOlderThan(Clock::time_point::max());
    });
  }

  int port() const override { return number_; }

 private:
  void Accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (port_.stopping) return;
      if (error) return AcceptLater();
      socket.set_option(tcp::no_delay(true), error);
      port_.connections.emplace_back(std::make_shared<HttpConnection>(std::move(socket), port_))
          ->Start();
      port_.ShedLoad();
      Accept();
    });
  }

  // Accepting fails when the process has no file descriptor left. Slow clients give
  // theirs up.
  void AcceptLater() {
    port_.CloseOlderThan(Clock::now() - kShortClientTimeout);
    retry_.expires_after(kAcceptRetryDelay);
    retry_.async_wait([this](error_code /*cancelled*/) { Accept(); });
  }

  HttpPort port_;
  tcp::acceptor acceptor_{port_.loop, ResolveAddress(port_.loop, port_.options.address)};
  const int number_ = acceptor_.local_endpoint().port();
  asio::steady_timer retry_{port_.loop};
  // Last, so that it is joined first.
  std::jthread thread_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> HttpServer::Start(HttpOptions options) {
  absl::Status failure = absl::UnavailableError(
      absl::StrCat("cannot open the ", options.name, " port on ", options.address,
                   ": the port is in use or not allowed, or the host is not this machine; choose "
                   "another address with --",
                   options.name, "-listen"));
  try {
    return std::make_unique<BeastServer>(std::move(options));
  } catch (const boost::system::system_error&) {
    return failure;
  }
}

}  // namespace jobglot::service
