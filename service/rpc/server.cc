#include "service/rpc/server.h"

#include <chrono>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "google/protobuf/stubs/logging.h"
#include "grpc/health/v1/health.pb.h"
#include "grpc/support/log.h"
#include "grpcpp/ext/proto_server_reflection_plugin.h"
#include "grpcpp/health_check_service_interface.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server.h"
#include "grpcpp/server_builder.h"
#include "service/log/log.h"
#include "service/rpc/translation_service.h"

namespace jobglot::service {
namespace {

constexpr std::chrono::seconds kShutdownGrace{5};

// Well above the engine's limit on a document, so that its clearer refusal is the one callers meet.
constexpr int kMaxRequestBytes = 4 * Limits().document_bytes;

// A library's message may quote what a caller sent, so only its origin is kept.
void LogLibraryMessage(bool is_error, const char* file, int64_t line) {
  Log(is_error ? LogLevel::kWarning : LogLevel::kDebug, "library_message",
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

class GrpcServer final : public Server {
 public:
  GrpcServer(const CurrentSnapshot& snapshot, const Metrics& metrics)
      : service_(snapshot, metrics) {}

  ~GrpcServer() override {
    if (server_ == nullptr) return;
    server_->GetHealthCheckService()->Shutdown();
    server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  bool Listen(const std::string& address) {
    grpc::ServerBuilder builder;
    builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port_);
    // By default a second daemon would share the port in silence, and get some of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    builder.RegisterService(&service_);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return false;
    server_->GetHealthCheckService()->SetServingStatus(v1::TranslationService::service_full_name(),
                                                       /*serving=*/true);
    return true;
  }

  int port() const override { return port_; }

 private:
  TranslationService service_;
  std::unique_ptr<grpc::Server> server_;
  int port_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const std::string& address,
                                                      const CurrentSnapshot& snapshot,
                                                      const Metrics& metrics) {
  CaptureLibraryLogs();
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::EnableDefaultHealthCheckService(/*enable=*/true);
  // gRPC's health service brings no descriptors, and reflection finds only those that are linked.
  google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();

  auto server = std::make_unique<GrpcServer>(snapshot, metrics);
  if (server->Listen(address)) return server;
  return absl::UnavailableError(absl::StrCat(
      "cannot listen on ", address,
      ": the port is in use or not allowed, or the host is not this machine; choose another "
      "address with --listen"));
}

}  // namespace jobglot::service
