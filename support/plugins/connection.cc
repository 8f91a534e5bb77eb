#include "support/plugins/connection.h"

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "grpcpp/channel.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/security/credentials.h"
#include "translators/core/printable.h"

namespace jobglot::plugins {

// Outside the unnamed namespace, since Calls::State holds it.
struct OpenCall {  // NOLINT(misc-use-internal-linkage)
  std::string method;
  absl::Duration timeout;
  Calls::Done done;
  std::shared_ptr<grpc::Channel> channel;
  grpc::ClientContext context;
  std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
  grpc::ByteBuffer reply;
  grpc::Status status;
};

namespace {

constexpr absl::string_view kMethodPrefix = "/jobglot.v1.BackendPluginService/";
constexpr size_t kLongestStatusMessage = 400;

constexpr auto kChannelSettings = std::to_array<std::pair<const char*, int>>({
    // Neither the environment nor a DNS record may send a call elsewhere, or change how it is made.
    {GRPC_ARG_ENABLE_HTTP_PROXY, 0},
    {GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1},
    {GRPC_ARG_DNS_ENABLE_SRV_QUERIES, 0},
    // Two entries with one endpoint share no connection.
    {GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1},
    {GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 1000},
    {GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000},
    // In spite of its name, this is the time that an attempt to connect may take.
    {GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000},
    {GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1000},
    // Servers allow no more pings than this. With it, gRPC also gives up a connection whose data
    // goes unacknowledged for the timeout, as when the plugin's machine has vanished.
    {GRPC_ARG_KEEPALIVE_TIME_MS, 300'000},
    {GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000},
    {GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, kMostReplyBytes},
    // gRPC would inflate a reply whole before it looks at the size.
    {GRPC_COMPRESSION_CHANNEL_ENABLED_ALGORITHMS_BITSET, 1 << GRPC_COMPRESS_NONE},
    {GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0},
});

// By words in gRPC's account of a failed connection. The first that matches counts.
constexpr auto kConnectionHints = std::to_array<std::pair<const char*, const char*>>({
    {"certificate verify failed", "its certificate must be current, and signed by tls.ca"},
    {"is not in peer certificate", "set tls.server_name to a name that its certificate has"},
    {"handshake failed", "if it speaks plain text, remove tls from its entry"},
    {"empty address list", "tls.ca may hold no certificate that can be read"},
    {"Socket closed", "it may have stopped, or may speak TLS while its entry has no tls"},
});

absl::Status Unreachable(absl::string_view said) {
  absl::ConsumePrefix(&said, "failed to connect to all addresses; last error: ");
  for (const char* code : {"UNKNOWN: ", "UNAVAILABLE: "}) absl::ConsumePrefix(&said, code);
  std::string message = absl::StrCat("is unavailable: ", said);
  const auto* hint = absl::c_find_if(
      kConnectionHints, [&](const auto& each) { return absl::StrContains(said, each.first); });
  if (hint != kConnectionHints.end()) absl::StrAppend(&message, " (", hint->second, ")");
  return absl::UnavailableError(message);
}

absl::Status FailureOf(const OpenCall& call) {
  const auto code = static_cast<absl::StatusCode>(call.status.error_code());
  const std::string said = Printable(call.status.error_message(), kLongestStatusMessage);
  if (code == absl::StatusCode::kDeadlineExceeded) {
    return absl::DeadlineExceededError(absl::StrCat("did not answer ", call.method, " within ",
                                                    absl::FormatDuration(call.timeout)));
  }
  if (code == absl::StatusCode::kUnavailable) return Unreachable(said);
  const bool exhausted = code == absl::StatusCode::kResourceExhausted;
  if (exhausted && absl::StartsWith(said, "Received message larger than max") &&
      absl::EndsWith(said, absl::StrCat(" ", kMostReplyBytes, ")"))) {
    return WrongReply(call.method, absl::StrCat("it has more than ", kMostReplyBytes, " bytes"));
  }
  return {exhausted ? code : absl::StatusCode::kUnknown,
          absl::StrCat("failed in ", call.method, " with ", absl::StatusCodeToString(code),
                       said.empty() ? "" : ": ", said)};
}

absl::StatusOr<std::string> OutcomeOf(const OpenCall& call) {
  if (!call.status.ok()) return FailureOf(call);
  std::vector<grpc::Slice> slices;
  if (!call.reply.Dump(&slices).ok()) return WrongReply(call.method, "it holds no message");
  std::string bytes;
  bytes.reserve(call.reply.Length());
  for (const grpc::Slice& slice : slices) bytes.append(slice.begin(), slice.end());
  return bytes;
}

gpr_timespec TimeAfter(absl::Duration duration) {
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                      gpr_time_from_micros(absl::ToInt64Microseconds(duration), GPR_TIMESPAN));
}

}  // namespace

std::shared_ptr<grpc::Channel> OpenChannel(const config::PluginSpec& spec) {
  grpc::ChannelArguments arguments;
  for (const auto& [name, value] : kChannelSettings) arguments.SetInt(name, value);
  std::shared_ptr<grpc::ChannelCredentials> credentials = grpc::InsecureChannelCredentials();
  if (spec.tls) {
    credentials = grpc::SslCredentials({.pem_root_certs = spec.tls->ca});
    if (!spec.tls->server_name.empty()) arguments.SetSslTargetNameOverride(spec.tls->server_name);
  }
  // Without the scheme, a host called "unix" would name a socket.
  return grpc::CreateCustomChannel(absl::StrCat("dns:///", spec.endpoint), credentials, arguments);
}

// A queue of its own, since gRPC's callbacks would run on the threads that serve other calls.
struct Calls::State {
  grpc::CompletionQueue queue;
  std::map<void*, std::unique_ptr<OpenCall>> open;
};

Calls::Calls() : state_(std::make_unique<State>()) {}

Calls::~Calls() {
  for (const auto& [tag, call] : state_->open) call->context.TryCancel();
  state_->queue.Shutdown();
  void* tag = nullptr;
  bool ok = false;
  while (state_->queue.Next(&tag, &ok)) state_->open.erase(tag);
}

void Calls::Start(const std::shared_ptr<grpc::Channel>& channel, absl::string_view method,
                  const std::string& request, absl::Duration timeout, Done done) {
  auto call = std::make_unique<OpenCall>();
  call->method = std::string(method);
  call->timeout = timeout;
  call->done = std::move(done);
  call->channel = channel;
  call->context.set_deadline(TimeAfter(timeout));
  const grpc::Slice bytes(request);
  call->reader = grpc::GenericStub(channel).PrepareUnaryCall(
      &call->context, absl::StrCat(kMethodPrefix, method), grpc::ByteBuffer(&bytes, 1),
      &state_->queue);
  call->reader->StartCall();
  void* const tag = call.get();
  call->reader->Finish(&call->reply, &call->status, tag);
  state_->open.emplace(tag, std::move(call));
}

void Calls::Wait(absl::Duration longest) {
  void* tag = nullptr;
  bool ok = false;
  if (state_->queue.AsyncNext(&tag, &ok, TimeAfter(longest)) != grpc::CompletionQueue::GOT_EVENT)
    return;
  const std::unique_ptr<OpenCall> call = std::move(state_->open.extract(tag).mapped());
  call->done(OutcomeOf(*call));
}

bool Calls::empty() const { return state_->open.empty(); }

void RetrySoon(grpc::Channel& channel) {
  grpc::experimental::ChannelResetConnectionBackoff(&channel);
}

absl::Status WrongReply(absl::string_view method, absl::string_view cause) {
  return absl::UnknownError(absl::StrCat("gave a wrong reply to ", method, ": ", cause));
}

}  // namespace jobglot::plugins
