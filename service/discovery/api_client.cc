#include "service/discovery/api_client.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "curl/curl.h"
#include "openssl/ssl.h"
#include "openssl/x509v3.h"
#include "service/discovery/kinds.h"
#include "support/sleep.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kConnectTimeout{10};
// So that one wrong header cannot stop discovery for good.
constexpr std::chrono::seconds kLongestRetryAfter{300};
constexpr size_t kMostFailureBytes = 4096;
constexpr int kHttpOk = 200;

// Has OpenSSL check the server's name as kubectl does. libcurl's own check knows no name but the
// URL's, and accepts a certificate's common name.
CURLcode SetUpVerification(CURL* /*easy*/, void* ssl_context, void* data) {
  const auto& connection = *static_cast<const Connection*>(data);
  auto* context = static_cast<SSL_CTX*>(ssl_context);
  if (connection.authority.empty()) SSL_CTX_set_default_verify_paths(context);
  X509_VERIFY_PARAM* checks = SSL_CTX_get0_param(context);
  X509_VERIFY_PARAM_set_hostflags(
      checks, X509_CHECK_FLAG_NEVER_CHECK_SUBJECT | X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  const std::string& name = connection.server_name;
  const bool named = X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str()) == 1 ||
                     X509_VERIFY_PARAM_set1_host(checks, name.c_str(), name.size()) == 1;
  return named ? CURLE_OK : CURLE_PEER_FAILED_VERIFICATION;
}

class Transfer {
 public:
  Transfer(const Connection& connection, const ApiRequest& request)
      : connection_(connection), request_(request) {}

  absl::Status Run(const std::stop_token& stop) {
    JOBGLOT_RETURN_IF_ERROR(SetCredentials());
    SetRequest();
    if (result_ == CURLE_OK) Perform(stop);
    if (const int64_t code = Info(CURLINFO_RESPONSE_CODE); code != 0 && code != kHttpOk) {
      // A proxy in front of the server may repeat the headers that it was sent.
      if (!token_.empty()) absl::StrReplaceAll({{token_, "..."}}, &failure_body_);
      return StatusOfFailure(failure_body_, static_cast<int>(code));
    }
    return result_ == CURLE_OK || !consumed_.ok() ? consumed_ : TransportError();
  }

  // For libcurl's numbers, which are long or curl_off_t.
  int64_t Info(CURLINFO what) const {
    int64_t value = 0;
    curl_easy_getinfo(easy_.get(), what, &value);
    return value;
  }

 private:
  // Keeps the first error, so that no request is made without one of its options.
  template <typename Value>
  void Set(CURLoption option, Value value) {
    if (result_ == CURLE_OK) result_ = curl_easy_setopt(easy_.get(), option, value);
  }

  void AddHeader(const std::string& line) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
  }

  absl::Status SetCredentials() {
    JOBGLOT_ASSIGN_OR_RETURN(token_, connection_.token.Read());
    absl::StripAsciiWhitespace(&token_);
    if (!absl::c_all_of(token_, absl::ascii_isgraph))
      return absl::FailedPreconditionError("the token must be one word of ASCII");
    if (!token_.empty()) AddHeader("Authorization: Bearer " + token_);
    for (const auto& [option, credential] : {std::pair(CURLOPT_CAINFO_BLOB, &connection_.authority),
                                             {CURLOPT_SSLCERT_BLOB, &connection_.certificate},
                                             {CURLOPT_SSLKEY_BLOB, &connection_.key}}) {
      JOBGLOT_ASSIGN_OR_RETURN(std::string pem, credential->Read());
      curl_blob blob{pem.data(), pem.size(), CURL_BLOB_COPY};
      if (!pem.empty()) Set(option, &blob);
    }
    Set(CURLOPT_KEYPASSWD, "");  // Or OpenSSL would ask the terminal.
    // The system's authorities must not count beside the cluster's.
    Set(CURLOPT_CAINFO, nullptr);
    Set(CURLOPT_CAPATH, nullptr);
    Set(CURLOPT_SSLVERSION, int64_t{CURL_SSLVERSION_TLSv1_2});
    Set(CURLOPT_SSL_VERIFYHOST, 0L);  // SetUpVerification checks the name instead.
    Set(CURLOPT_SSL_CTX_FUNCTION, SetUpVerification);
    Set(CURLOPT_SSL_CTX_DATA, &connection_);
    return absl::OkStatus();
  }

  void SetRequest() {
    std::string url = connection_.url + request_.path;
    const char* separator = "?";
    for (const auto& [key, value] : request_.query) {
      const std::unique_ptr<char, decltype(&curl_free)> escaped(
          curl_easy_escape(easy_.get(), value.c_str(), 0), curl_free);
      absl::StrAppend(&url, std::exchange(separator, "&"), key, "=", escaped.get());
    }
    Set(CURLOPT_URL, url.c_str());
    Set(CURLOPT_PROXY, "");  // Whatever the environment names.
    Set(CURLOPT_HTTP_VERSION, int64_t{CURL_HTTP_VERSION_1_1});
    Set(CURLOPT_USERAGENT, "jobglotd");
    AddHeader("Accept: application/json");
    Set(CURLOPT_HTTPHEADER, headers_.get());
    Set(CURLOPT_CONNECTTIMEOUT, kConnectTimeout.count());
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_ERRORBUFFER, error_text_.data());
    Set(CURLOPT_WRITEFUNCTION, Receive);
    Set(CURLOPT_WRITEDATA, this);
  }

  // Uses the multi interface, since nothing can wake curl_easy_perform from another thread.
  void Perform(const std::stop_token& stop) {
    const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi(curl_multi_init(),
                                                                      curl_multi_cleanup);
    const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi.get()); });
    curl_multi_add_handle(multi.get(), easy_.get());
    bool accepted = false;
    for (int running = 0; curl_multi_perform(multi.get(), &running) == CURLM_OK;) {
      if (Info(CURLINFO_RESPONSE_CODE) == kHttpOk && !std::exchange(accepted, true) &&
          request_.on_accepted)
        request_.on_accepted();
      const int64_t milliseconds_left =
          (last_data_ + request_.idle_timeout - Clock::now()) / std::chrono::milliseconds(1);
      if (running == 0 || milliseconds_left <= 0 || stop.stop_requested()) break;
      curl_multi_poll(multi.get(), nullptr, 0,
                      static_cast<int>(std::min<int64_t>(milliseconds_left, INT32_MAX)), nullptr);
    }
    int queued = 0;
    const CURLMsg* done = curl_multi_info_read(multi.get(), &queued);
    result_ = done == nullptr ? CURLE_OPERATION_TIMEDOUT : done->data.result;
    curl_multi_remove_handle(multi.get(), easy_.get());
  }

  // Returning less than `size` ends the transfer.
  static size_t Receive(const char* data, size_t /*one*/, size_t size, void* transfer) {
    auto& self = *static_cast<Transfer*>(transfer);
    self.last_data_ = Clock::now();
    if (self.Info(CURLINFO_RESPONSE_CODE) != kHttpOk)
      return self.failure_body_.append(data, size).size() < kMostFailureBytes ? size : 0;
    self.consumed_ = self.request_.on_data({data, size});
    return self.consumed_.ok() ? size : 0;
  }

  absl::Status TransportError() const {
    if (result_ == CURLE_SSL_CACERT_BADFILE)
      return absl::FailedPreconditionError("the certificate authority holds no PEM certificate");
    if (result_ == CURLE_SSL_CERTPROBLEM) {
      return absl::FailedPreconditionError(
          "the client certificate and key must be a pair, in PEM and without a passphrase");
    }
    // libcurl's detailed text is used only here. Elsewhere it holds times, and a reason that
    // changes with each attempt would be published each time.
    const std::string problem =
        result_ == CURLE_PEER_FAILED_VERIFICATION
            ? absl::StrCat("is not trusted as ", connection_.server_name, ": ", error_text_.data())
            : absl::StrCat("cannot be reached, or broke off: ", curl_easy_strerror(result_));
    return absl::UnavailableError(
        absl::StrCat("the API server at ", connection_.url, " ", problem));
  }

  const Connection& connection_;
  const ApiRequest& request_;
  std::string token_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  CURLcode result_ = CURLE_OK;
  Clock::time_point last_data_ = Clock::now();
  std::string failure_body_;
  // What `on_data` last returned.
  absl::Status consumed_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

absl::Status GetFromApiServer(const Connection& connection, const ApiRequest& request,
                              Clock::time_point& not_before, const std::stop_token& stop) {
  if (!support::SleepFor(stop, not_before - Clock::now())) return absl::CancelledError();
  Transfer transfer(connection, request);
  absl::Status status = transfer.Run(stop);
  not_before = Clock::now() + std::clamp(std::chrono::seconds(transfer.Info(CURLINFO_RETRY_AFTER)),
                                         std::chrono::seconds(0), kLongestRetryAfter);
  return status;
}

}  // namespace jobglot::service
