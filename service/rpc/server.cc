#include "service/rpc/server.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "google/protobuf/stubs/logging.h"
#include "grpc/grpc.h"
#include "grpc/grpc_security.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/support/log.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "service/log/log.h"
#include "service/rpc/grpc_port.h"
#include "service/rpc/json_port.h"
#include "service/rpc/listener.h"
#include "service/rpc/open_calls.h"
#include "service/rpc/translation_service.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

// TLS with certificates that are renewed while the server runs. It uses gRPC's C API, because in
// the middle of a renewal the C++ API's file watcher pairs the new certificate with the old key.
class RenewedCredentials final : public grpc::ServerCredentials {
 public:
  explicit RenewedCredentials(Certificates& certificates) : certificates_(certificates) {}

  void SetAuthMetadataProcessor(
      const std::shared_ptr<grpc::AuthMetadataProcessor>& /*processor*/) override {}

 private:
  int AddPortToServer(const std::string& address, grpc_server* server) override {
    const auto demand = certificates_.Current()->pem.client_ca.empty()
                            ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                            : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
    grpc_server_credentials* credentials = grpc_ssl_server_credentials_create_with_options(
        grpc_ssl_server_credentials_create_options_using_config_fetcher(demand, Fetch, this));
    const int port = grpc_server_add_http2_port(server, address.c_str(), credentials);
    grpc_server_credentials_release(credentials);
    return port;
  }

  // gRPC calls it before each handshake, one call at a time.
  static grpc_ssl_certificate_config_reload_status Fetch(
      void* data, grpc_ssl_server_certificate_config** config) {
    auto& self = *static_cast<RenewedCredentials*>(data);
    const std::shared_ptr<const Identity> current = self.certificates_.Current();
    if (std::exchange(self.given_, current) == current)
      return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
    const PemFiles& pem = current->pem;
    const grpc_ssl_pem_key_cert_pair pair = {pem.key.c_str(), pem.cert.c_str()};
    // gRPC aborts without authorities, even where it asks no client for a certificate.
    const std::string& authorities = pem.client_ca.empty() ? pem.cert : pem.client_ca;
    *config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &pair, 1);
    return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
  }

  Certificates& certificates_;
  std::shared_ptr<const Identity> given_;
};

// Each new connection gets the current certificates, which must outlive the server. Null means
// plain text.
std::shared_ptr<grpc::ServerCredentials> CredentialsOf(Certificates* certificates) {
  if (certificates == nullptr) return grpc::InsecureServerCredentials();
  return std::make_shared<RenewedCredentials>(*certificates);
}

// A health name that stays SERVING while the daemon drains, so that no probe kills it then.
constexpr const char* kLiveness = "liveness";

// Only reflection uses such threads, one for each open stream.
constexpr int kMostSyncThreads = 32;
// For what is still being received, in requests of the largest size.
constexpr size_t kBufferedRequests = 8;
constexpr int kLeastStreams = 256;

// The shares of the process's file descriptors at which each port stops taking connections. The
// rest is for files, plugins and the other ports.
constexpr double kShareForCalls = 0.75;
constexpr double kShareForProbes = 0.9;
constexpr int kProbeConnections = 64;

constexpr auto kChannelSettings = std::to_array<std::pair<const char*, int>>({
    // gRPC would inflate a request whole before it looks at the size.
    {GRPC_COMPRESSION_CHANNEL_ENABLED_ALGORITHMS_BITSET, 1 << GRPC_COMPRESS_NONE},
    {GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0},
    // Clients may ping to learn soon that a replica has vanished.
    {GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1},
    {GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000},
    {GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000},
    {GRPC_ARG_ENABLE_CHANNELZ, 0},
});

// A plugin with a wrong certificate makes gRPC complain at every health check.
bool IsRepeat(const char* file, int64_t line) {
  using Clock = std::chrono::steady_clock;
  struct Seen {
    std::mutex mutex;
    std::map<std::pair<const char*, int64_t>, Clock::time_point> quiet_until;
  };
  static Seen& seen = *new Seen;  // gRPC's threads may outlive main.
  const std::scoped_lock lock(seen.mutex);
  Clock::time_point& until = seen.quiet_until[{file, line}];
  if (Clock::now() < until) return true;
  until = Clock::now() + std::chrono::minutes(1);
  return false;
}

// A library's message may quote what a caller sent, so only its origin is kept.
void LogLibraryMessage(bool is_error, const char* file, int64_t line) {
  Log(is_error && !IsRepeat(file, line) ? LogLevel::kWarning : LogLevel::kDebug, "library_message",
      {{"file", file}, {"line", line}});
}

void CaptureLibraryLogs() {
  gpr_set_log_function([](gpr_log_func_args* entry) {
    LogLibraryMessage(entry->severity == GPR_LOG_SEVERITY_ERROR, entry->file, entry->line);
  });
  google::protobuf::SetLogHandler([](google::protobuf::LogLevel level, const char* file, int line,
                                     const std::string& /*message*/) {
    LogLibraryMessage(level >= google::protobuf::LOGLEVEL_ERROR, file, line);
  });
}

// A gRPC server and what accepts its connections.
struct Port {
  std::unique_ptr<grpc::Server> server;
  std::optional<Listener> listener;
};

// Each server has its own quota, so that a flood of calls cannot starve the probes. Past it, gRPC
// closes idle connections and cancels streams.
void Confine(grpc::ServerBuilder& builder, const Capacity& capacity) {
  constexpr size_t kLeastBytes = size_t{32} << 20;
  for (const auto& [name, value] : kChannelSettings) builder.AddChannelArgument(name, value);
  // More than the calls in flight, so that a caller with one connection learns of an overload.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                             std::max(kLeastStreams, capacity.calls + (capacity.calls / 2)));
  builder.SetMaxReceiveMessageSize(capacity.request_bytes);
  builder.SetResourceQuota(
      grpc::ResourceQuota()
          .Resize(std::max(kLeastBytes, kBufferedRequests * capacity.request_bytes))
          .SetMaxThreads(kMostSyncThreads));
}

// For a port that has its listener.
absl::Status Open(Port& port, grpc::ServerBuilder& builder,
                  std::shared_ptr<grpc::ServerCredentials> credentials, const std::string& address,
                  absl::string_view flag, std::function<void(bool full)> on_state) {
  auto acceptor = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      std::move(credentials));
  if (port.listener->port() != 0) port.server = builder.BuildAndStart();
  if (port.server == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", address,
        ": the port is in use or not allowed, or the host is not this machine; choose another "
        "address with ",
        flag));
  }
  for (const char* name : {kLiveness, v1::TranslationService::service_full_name()})
    port.server->GetHealthCheckService()->SetServingStatus(name, /*serving=*/true);
  port.listener->Start(std::move(acceptor), std::move(on_state));
  return absl::OkStatus();
}

// gRPC waits for each client to confirm that it is leaving, which an idle one may never do. So the
// connections are closed once no call has been open for a while, in which last replies can arrive.
void ShutDown(grpc::Server& server, const OpenCalls& calls, std::chrono::seconds grace) {
  constexpr std::chrono::milliseconds kBetweenLooks{50};
  constexpr int kQuietLooks = 20;
  const auto ended = std::async(std::launch::async,
                                [&] { server.Shutdown(std::chrono::system_clock::now() + grace); });
  int quiet = 0;
  while (ended.wait_for(kBetweenLooks) != std::future_status::ready) {
    quiet = calls.count() > 0 ? 0 : quiet + 1;
    if (quiet == kQuietLooks) grpc_server_cancel_all_calls(server.c_server());
  }
}

int64_t ResidentMebibytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;  // The second number counts.
  return pages * getpagesize() >> 20;
}

class GrpcServer final : public Server {
 public:
  GrpcServer(const ServerOptions& options, Certificates* certificates,
             const CurrentSnapshot& snapshot, const Metrics& metrics)
      : options_(options),
        credentials_(CredentialsOf(certificates)),
        open_calls_(snapshot.Get()->engine.limits().reply_bytes, connections_),
        service_(snapshot, metrics, options.capacity) {}

  ~GrpcServer() override {
    Drain();
    // Both kinds of call get the grace at once.
    const std::jthread closing([this] { json_.reset(); });
    calls_.listener.reset();
    if (calls_.server != nullptr) {
      ShutDown(*calls_.server, open_calls_, std::chrono::seconds(options_.shutdown_grace_seconds));
      grpc_->AwaitLastCall();
    }
    probes_.listener.reset();
    if (probes_.server != nullptr) probes_.server->Shutdown(std::chrono::system_clock::now());
  }

  absl::Status Listen() {
    // Until both ports are open, no listener may report its state.
    const std::scoped_lock lock(mutex_);
    grpc::ServerBuilder builder;
    Confine(builder, options_.capacity);
    if (options_.max_connection_age_seconds > 0)
      builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                                 options_.max_connection_age_seconds * 1000);
    grpc_ = std::make_unique<GrpcPort>(service_, open_calls_, connections_, builder);
    calls_.listener.emplace(options_.listen, options_.capacity.connections, kShareForCalls,
                            connections_);
    JOBGLOT_RETURN_IF_ERROR(
        Open(calls_, builder, credentials_, options_.listen, "--listen", [this](bool full) {
          Set(full_, full);
          DropConnectionsIfShortOfMemory();
        }));
    grpc_->TakeCalls();
    if (options_.probe_listen.empty()) return absl::OkStatus();

    grpc::ServerBuilder for_probes;
    Confine(for_probes, {.calls = 0, .request_bytes = kSmallRequestBytes});
    probes_.listener.emplace(options_.probe_listen,
                             options_.capacity.connections + kProbeConnections, kShareForProbes,
                             connections_);
    return Open(probes_, for_probes, grpc::InsecureServerCredentials(), options_.probe_listen,
                "--probe-listen", [](bool /*full*/) {});
  }

  absl::Status ListenForJson(Certificates* certificates, const Limits& limits) {
    if (options_.http_listen.empty()) return absl::OkStatus();
    JOBGLOT_ASSIGN_OR_RETURN(
        json_,
        StartJsonPort({.address = options_.http_listen,
                       .certificates = certificates,
                       .most_body_bytes = static_cast<size_t>(options_.capacity.request_bytes),
                       .most_unsent_bytes = 2 * static_cast<size_t>(limits.reply_bytes)},
                      service_));
    return absl::OkStatus();
  }

  void Drain() override { Set(draining_, true); }

  int port() const override { return calls_.listener->port(); }
  int probe_port() const override { return probes_.listener ? probes_.listener->port() : 0; }
  int http_port() const override { return json_ ? json_->port() : 0; }

 private:
  // Changes one of the reasons not to serve, and tells the health services.
  void Set(bool& reason, bool value) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(reason, value) == value) return;
    for (const grpc::Server* server : {calls_.server.get(), probes_.server.get()}) {
      if (server == nullptr) continue;
      for (const char* name : {"", v1::TranslationService::service_full_name()})
        server->GetHealthCheckService()->SetServingStatus(name, !draining_ && !full_);
    }
  }

  // gRPC keeps 13 KB outside its quota for each stream whose request has not come, and tells the
  // server nothing of such streams. Only the process's memory shows a flood of them.
  void DropConnectionsIfShortOfMemory() {
    if (options_.capacity.memory_mib == 0) return;
    const int64_t resident = ResidentMebibytes();
    // The allocator keeps what was freed for a while, so only clear further growth counts.
    constexpr int64_t kGrowthMib = 32;
    least_resident_mib_ = std::min(least_resident_mib_, resident);
    const int64_t allowed = int64_t{options_.capacity.memory_mib} * 3 / 4;
    if (resident < std::max(allowed, least_resident_mib_ + kGrowthMib)) return;
    least_resident_mib_ = resident;
    Log(LogLevel::kWarning, "connections_dropped", {{"resident_mib", resident}});
    grpc_server_cancel_all_calls(calls_.server->c_server());
    if (probes_.server != nullptr) grpc_server_cancel_all_calls(probes_.server->c_server());
  }

  const ServerOptions options_;
  const std::shared_ptr<grpc::ServerCredentials> credentials_;
  Connections connections_;
  OpenCalls open_calls_;
  TranslationService service_;
  std::unique_ptr<GrpcPort> grpc_;
  std::mutex mutex_;
  bool draining_ = false;
  // No further connection can be taken.
  bool full_ = false;
  // Since connections were last dropped.
  int64_t least_resident_mib_ = 0;
  Port calls_;
  Port probes_;
  std::unique_ptr<HttpServer> json_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options,
                                                      Certificates* certificates,
                                                      const CurrentSnapshot& snapshot,
                                                      const Metrics& metrics) {
  CaptureLibraryLogs();
  // Never undone: after a write that had to wait, gRPC would take up to 10 s to end its threads.
  grpc_init();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::EnableDefaultHealthCheckService(/*enable=*/true);
  // gRPC's health service brings no descriptors, and reflection finds only those that are linked.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();

  auto server = std::make_unique<GrpcServer>(options, certificates, snapshot, metrics);
  JOBGLOT_RETURN_IF_ERROR(server->ListenForJson(certificates, snapshot.Get()->engine.limits()));
  JOBGLOT_RETURN_IF_ERROR(server->Listen());
  return server;
}

}  // namespace jobglot::service
