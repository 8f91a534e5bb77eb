#include "service/discovery/api_client.h"

#include <fcntl.h>
#include <httplib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "service/discovery/client_tls.h"
#include "service/discovery/replies.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

constexpr std::chrono::seconds kTimeToConnect{10};
constexpr size_t kMostRefusalBytes = 4096;
constexpr int kHttpOk = 200;

absl::StatusOr<std::string> ReadToken(const Credential& credential) {
  JOBGLOT_ASSIGN_OR_RETURN(std::string token, credential.Read());
  absl::StripAsciiWhitespace(&token);
  if (absl::c_all_of(token, absl::ascii_isgraph)) return token;
  return absl::FailedPreconditionError("the token must be one word of ASCII");
}

const char* DescribeHttpError(httplib::Error error) {
  switch (error) {
    case httplib::Error::Connection:
      return "cannot be reached";
    case httplib::Error::ConnectionTimeout:
      return "does not answer";
    case httplib::Error::SSLConnection:
      return "did not complete the TLS handshake";
    default:
      return "broke off, or went silent";
  }
}

}  // namespace

absl::Status ApiClient::Get(const ApiRequest& request) {
  JOBGLOT_ASSIGN_OR_RETURN(const std::string token, ReadToken(connection_.token));
  std::string distrust;
  httplib::SSLClient http(connection_.host, connection_.port);
  if (!http.is_valid()) return absl::InternalError("OpenSSL cannot be set up");
  // OpenSSL verifies instead. The library would trust the system's authorities beside ours.
  http.enable_server_certificate_verification(/*enabled=*/false);
  JOBGLOT_RETURN_IF_ERROR(SetUpClientTls(connection_, http.ssl_context(), distrust));
  http.set_connection_timeout(std::min(kTimeToConnect, request.patience));
  http.set_read_timeout(request.patience);
  http.set_tcp_nodelay(/*on=*/true);
  // The library's own stop() waits for a connection that is being made.
  http.set_socket_options([this](int socket) { Track(socket); });
  if (!token.empty()) http.set_bearer_token_auth(token);

  int code = 0;
  std::string refusal;
  absl::Status received;
  const httplib::Result result = http.Get(
      connection_.prefix + request.path, request.query,
      {{"Accept", "application/json"}, {"User-Agent", "jobglotd"}},
      [&](const httplib::Response& response) {
        code = response.status;
        if (code == kHttpOk && request.on_accepted) request.on_accepted();
        return true;
      },
      [&](const char* data, size_t size) {
        if (code != kHttpOk) return refusal.append(data, size).size() < kMostRefusalBytes;
        received = request.on_data({data, size});
        return received.ok();
      });
  Track(-1);

  if (code != 0 && code != kHttpOk) {
    // A proxy may repeat what it was sent.
    if (!token.empty()) absl::StrReplaceAll({{token, "..."}}, &refusal);
    return RefusalOf(refusal, code);
  }
  if (result || !received.ok()) return received;
  const std::string server =
      absl::StrCat("the API server at ", connection_.host, " port ", connection_.port, " ");
  if (distrust.empty()) return absl::UnavailableError(server + DescribeHttpError(result.error()));
  return absl::UnavailableError(
      absl::StrCat(server, "is not trusted as ", connection_.server_name, ": ", distrust));
}

void ApiClient::Interrupt() {
  const std::scoped_lock lock(mutex_);
  if (socket_ >= 0) shutdown(socket_, SHUT_RDWR);
}

void ApiClient::Track(int socket) {
  const std::scoped_lock lock(mutex_);
  if (socket_ >= 0) close(socket_);
  socket_ = socket < 0 ? -1 : fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

}  // namespace jobglot::service
