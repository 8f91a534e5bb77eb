// cpp-httplib speaks HTTP here, but does not run the connections: its own server bounds neither a
// request's whole time nor its headers, and waits for a slow peer when it stops.
#include "service/webhook/webhook.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <exception>
#include <optional>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "httplib.h"
#include "service/log/log.h"
#include "service/webhook/acceptor.h"
#include "service/webhook/review.h"
#include "service/webhook/tls_connection.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

constexpr const char* kReviewPath = "/validate";
constexpr size_t kMostHeaderBytes = size_t{64} << 10;
// With room for the framing of chunks.
constexpr size_t kMostRequestBytes = 2 * kMostReviewBytes;

// In the order of ReviewResult.
constexpr std::array kReviewResults = {"allowed", "refused", "skipped", "malformed"};

class BoundedStream final : public httplib::Stream {
 public:
  explicit BoundedStream(TlsConnection& connection) : connection_(connection) {}

  void ExpectBody() { allowed_ = kMostRequestBytes; }

  ssize_t read(char* bytes, size_t size) override {
    const ssize_t got = read_ < allowed_ ? connection_.Read(bytes, size) : -1;
    if (got > 0) read_ += got;
    return got;
  }
  ssize_t write(const char* bytes, size_t size) override { return connection_.Write(bytes, size); }

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return connection_.socket(); }

 private:
  TlsConnection& connection_;
  size_t allowed_ = kMostHeaderBytes;
  size_t read_ = 0;
};

void RespondInText(httplib::Response& response, int status, absl::string_view sentence) {
  response.status = status;
  response.set_content(absl::StrCat(sentence, "\n"), "text/plain; charset=utf-8");
}

// Before routing, so that no body is read for a request that has no handler.
httplib::Server::HandlerResponse RefuseOtherRoutes(const httplib::Request& request,
                                                   httplib::Response& response) {
  if (request.method == "POST" && request.path == kReviewPath)
    return httplib::Server::HandlerResponse::Unhandled;
  if (request.path == kReviewPath) response.set_header("Allow", "POST");
  RespondInText(response, request.path == kReviewPath ? 405 : 404,
                absl::StrCat("POST an AdmissionReview to ", kReviewPath));
  return httplib::Server::HandlerResponse::Handled;
}

absl::StatusOr<std::string> ReadReviewBody(const httplib::Request& request,
                                           const httplib::ContentReader& reader) {
  if (!absl::StartsWithIgnoreCase(request.get_header_value("Content-Type"), "application/json"))
    return absl::InvalidArgumentError("the Content-Type is not application/json");
  std::string body;
  const bool whole = reader([&body](const char* bytes, size_t size) {
    return body.append(bytes, size).size() <= kMostReviewBytes;
  });
  if (whole) return body;
  return absl::InvalidArgumentError(
      body.size() > kMostReviewBytes
          ? absl::StrCat("the body is larger than ", kMostReviewBytes >> 20, " MiB")
          : "the body is cut short, or wrongly encoded");
}

class HttpsWebhook final : public Webhook, private httplib::Server {
 public:
  HttpsWebhook(Certificates& certificates, const CurrentSnapshot& snapshot, const Metrics& metrics)
      : certificates_(certificates), snapshot_(snapshot) {
    auto& reviews = prometheus::BuildCounter()
                        .Name("jobglot_webhook_reviews_total")
                        .Help("Requests to the admission webhook, by result.")
                        .Register(*metrics.registry());
    for (size_t i = 0; i < kReviewResults.size(); ++i)
      reviews_[i] = &reviews.Add({{"result", kReviewResults[i]}});
    set_pre_routing_handler(RefuseOtherRoutes);
    Post(kReviewPath,
         [this](const httplib::Request& request, httplib::Response& response,
                const httplib::ContentReader& reader) { Review(request, reader, response); });
  }

  absl::Status Listen(const std::string& address) {
    if (!Bind(address)) {
      return absl::UnavailableError(
          absl::StrCat("cannot serve the webhook on ", address,
                       ": the port is in use or not allowed, or the host is not this machine; "
                       "choose another address with --webhook-listen"));
    }
    acceptor_.emplace(svr_sock_, [this](int socket, std::function<bool()> patient) {
      TlsConnection connection(socket, *certificates_.Current()->context, std::move(patient));
      if (connection.Handshake()) Converse(connection);
    });
    return absl::OkStatus();
  }

  int port() const override { return port_; }

 private:
  bool Bind(absl::string_view address) {
    const size_t colon = address.rfind(':');
    const std::string host(
        absl::StripSuffix(absl::StripPrefix(address.substr(0, colon), "["), "]"));
    if (!absl::SimpleAtoi(address.substr(colon + 1), &port_)) return false;
    set_tcp_nodelay(/*on=*/true);
    // The library's choice, SO_REUSEPORT, would let two daemons share a port unnoticed.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    });
    const bool bound =
        port_ == 0 ? (port_ = bind_to_any_port(host)) > 0 : bind_to_port(host, port_);
    // The library's backlog is 5.
    return bound && ::listen(svr_sock_, SOMAXCONN) == 0;
  }

  // One request a connection. Reviews are rare, and one that met an idle connection just as it was
  // closed would be lost, which lets its ConfigMap through.
  void Converse(TlsConnection& connection) {
    BoundedStream stream(connection);
    bool closed = false;
    try {
      process_request(stream, /*close_connection=*/true, closed, [&](httplib::Request& request) {
        request.ranges.clear();
        stream.ExpectBody();
      });
    } catch (const std::exception&) {
      Log(LogLevel::kWarning, "webhook_request_failed");
    }
    connection.Finish(kMostRequestBytes);
  }

  void Review(const httplib::Request& request, const httplib::ContentReader& reader,
              httplib::Response& response) const {
    const absl::StatusOr<std::string> body = ReadReviewBody(request, reader);
    const ReviewAnswer answer =
        body.ok() ? AnswerReview(*body, snapshot_.Get()->configuration)
                  : ReviewAnswer{ReviewResult::kMalformed, std::string(body.status().message())};
    const auto result = static_cast<size_t>(answer.result);
    reviews_[result]->Increment();
    Log(LogLevel::kDebug, "webhook_review", {{"result", kReviewResults[result]}});
    if (answer.result == ReviewResult::kMalformed) {
      RespondInText(response, 400, answer.body);
    } else {
      response.set_content(answer.body, "application/json");
    }
  }

  Certificates& certificates_;
  const CurrentSnapshot& snapshot_;
  std::array<prometheus::Counter*, kReviewResults.size()> reviews_{};
  int port_ = 0;
  // Last, so that its threads end first.
  std::optional<Acceptor> acceptor_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Webhook>> Webhook::Start(const std::string& address,
                                                        Certificates& certificates,
                                                        const CurrentSnapshot& snapshot,
                                                        const Metrics& metrics) {
  auto webhook = std::make_unique<HttpsWebhook>(certificates, snapshot, metrics);
  JOBGLOT_RETURN_IF_ERROR(webhook->Listen(address));
  return std::unique_ptr<Webhook>(std::move(webhook));
}

}  // namespace jobglot::service
