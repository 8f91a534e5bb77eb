#include "service/rpc/server.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "google/protobuf/stubs/logging.h"
#include "grpc/grpc.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/support/log.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/resource_quota.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "service/log/log.h"
#include "service/rpc/credentials.h"
#include "service/rpc/open_calls.h"
#include "service/rpc/translation_service.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

// A health name that stays SERVING while the daemon drains, so that no probe kills it then.
constexpr const char* kLiveness = "liveness";

// Only reflection uses such threads, one for each open stream.
constexpr int kMostSyncThreads = 32;
// For what is still being received, in requests of the largest size.
constexpr size_t kBufferedRequests = 8;

constexpr auto kChannelSettings = std::to_array<std::pair<const char*, int>>({
    // By default a second daemon would share the port in silence, and get some of the calls.
    {GRPC_ARG_ALLOW_REUSEPORT, 0},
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

absl::StatusOr<std::unique_ptr<grpc::Server>> Build(grpc::ServerBuilder& builder,
                                                    const std::string& address,
                                                    absl::string_view flag) {
  for (const auto& [name, value] : kChannelSettings) builder.AddChannelArgument(name, value);
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (server == nullptr) {
    return absl::UnavailableError(absl::StrCat(
        "cannot listen on ", address,
        ": the port is in use or not allowed, or the host is not this machine; choose another "
        "address with ",
        flag));
  }
  for (const char* name : {kLiveness, v1::TranslationService::service_full_name()})
    server->GetHealthCheckService()->SetServingStatus(name, /*serving=*/true);
  return server;
}

// Each server has its own, so that a flood of calls cannot starve the probes.
void Confine(grpc::ServerBuilder& builder, int request_bytes) {
  constexpr size_t kLeastBytes = size_t{64} << 20;
  builder.SetMaxReceiveMessageSize(request_bytes);
  builder.SetResourceQuota(grpc::ResourceQuota()
                               .Resize(std::max(kLeastBytes, kBufferedRequests * request_bytes))
                               .SetMaxThreads(kMostSyncThreads));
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

class GrpcServer final : public Server {
 public:
  GrpcServer(const ServerOptions& options, Certificates* certificates,
             const CurrentSnapshot& snapshot, const Metrics& metrics)
      : options_(options),
        credentials_(CredentialsOf(certificates)),
        service_(snapshot, metrics, options.capacity, open_calls_) {}

  ~GrpcServer() override {
    Drain();
    if (calls_ != nullptr)
      ShutDown(*calls_, open_calls_, std::chrono::seconds(options_.shutdown_grace_seconds));
    if (probes_ != nullptr) probes_->Shutdown(std::chrono::system_clock::now());
  }

  absl::Status ListenForCalls() {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(options_.listen, credentials_, &port_);
    Confine(builder, options_.capacity.request_bytes);
    if (options_.max_connection_age_seconds > 0)
      builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                                 options_.max_connection_age_seconds * 1000);
    builder.SetContextAllocator(open_calls_.NewCounter());
    builder.RegisterService(&service_);
    JOBGLOT_ASSIGN_OR_RETURN(calls_, Build(builder, options_.listen, "--listen"));
    return absl::OkStatus();
  }

  absl::Status ListenForProbes() {
    if (options_.probe_listen.empty()) return absl::OkStatus();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(options_.probe_listen, grpc::InsecureServerCredentials(),
                             &probe_port_);
    Confine(builder, Scheduler::kSmallRequestBytes);
    JOBGLOT_ASSIGN_OR_RETURN(probes_, Build(builder, options_.probe_listen, "--probe-listen"));
    return absl::OkStatus();
  }

  void Drain() override {
    for (const grpc::Server* server : {calls_.get(), probes_.get()}) {
      if (server == nullptr) continue;
      for (const char* name : {"", v1::TranslationService::service_full_name()})
        server->GetHealthCheckService()->SetServingStatus(name, /*serving=*/false);
    }
  }

  int port() const override { return port_; }
  int probe_port() const override { return probe_port_; }

 private:
  const ServerOptions options_;
  const std::shared_ptr<grpc::ServerCredentials> credentials_;
  OpenCalls open_calls_;
  TranslationService service_;
  std::unique_ptr<grpc::Server> calls_;
  std::unique_ptr<grpc::Server> probes_;
  int port_ = 0;
  int probe_port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options,
                                                      Certificates* certificates,
                                                      const CurrentSnapshot& snapshot,
                                                      const Metrics& metrics) {
  CaptureLibraryLogs();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::EnableDefaultHealthCheckService(/*enable=*/true);
  // gRPC's health service brings no descriptors, and reflection finds only those that are linked.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();

  auto server = std::make_unique<GrpcServer>(options, certificates, snapshot, metrics);
  JOBGLOT_RETURN_IF_ERROR(server->ListenForCalls());
  JOBGLOT_RETURN_IF_ERROR(server->ListenForProbes());
  return server;
}

}  // namespace jobglot::service
