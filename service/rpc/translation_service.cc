#include "service/rpc/translation_service.h"

#include <chrono>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "service/config/status.h"
#include "service/log/log.h"
#include "service/rpc/status.h"

namespace jobglot::service {
namespace {

// The plugins' own caps hold their calls far below this.
constexpr int kMostPluginThreads = 1024;

// The backend that a call is counted under. It is the caller's text until CallMetrics has seen it.
absl::string_view BackendOf(const v1::TranslateRequest& request,
                            const v1::TranslateResponse& /*response*/) {
  return request.target();
}

absl::string_view BackendOf(const v1::DetranslateRequest& request,
                            const v1::DetranslateResponse& response) {
  return response.format().empty() ? request.source().format() : response.format();
}

absl::string_view BackendOf(const v1::ValidateRequest& request,
                            const v1::ValidateResponse& /*response*/) {
  if (request.targets_size() != 1) return "";
  return request.targets(0).format();
}

// The others are about no one backend.
absl::string_view BackendOf(const google::protobuf::Message& /*request*/,
                            const google::protobuf::Message& /*response*/) {
  return "";
}

template <typename Request>
bool NamesPlugin(const Request& request, const Catalog& catalog) {
  const auto is_plugin = [&](const std::string& format) {
    return catalog.plugins.contains(format);
  };
  bool named = false;
  if constexpr (requires { request.source(); }) named |= is_plugin(request.source().format());
  if constexpr (requires { request.target(); }) named |= is_plugin(request.target());
  if constexpr (requires { request.targets(); }) {
    for (const v1::Target& target : request.targets()) named |= is_plugin(target.format());
  }
  if constexpr (requires { request.requests(); }) {
    for (const v1::TranslateRequest& item : request.requests()) named |= NamesPlugin(item, catalog);
  }
  return named;
}

template <typename Response>
const Diagnostics& DiagnosticsOf(const Response& response) {
  if constexpr (requires { response.diagnostics(); }) return response.diagnostics();
  return v1::DiagnosticList::default_instance().diagnostics();
}

template <typename Response>
void CountDiagnostics(const Response& response, const Metrics& metrics) {
  for (const v1::Diagnostic& diagnostic : DiagnosticsOf(response))
    metrics.CountDiagnostic(diagnostic);
  if constexpr (requires { response.results(); }) {
    for (const v1::TranslateResult& result : response.results()) {
      CountDiagnostics(result.response(), metrics);
      CountDiagnostics(result.error(), metrics);
    }
  }
}

Caller CallerOf(const grpc::CallbackServerContext& context) {
  const bool unbounded = context.deadline() == std::chrono::system_clock::time_point::max();
  return {unbounded ? absl::InfiniteFuture() : absl::FromChrono(context.deadline()),
          [&context, unbounded] {
            if (!unbounded && context.deadline() <= std::chrono::system_clock::now()) {
              return absl::DeadlineExceededError("the call's deadline has passed");
            }
            return context.IsCancelled() ? absl::CancelledError("the caller has left")
                                         : absl::OkStatus();
          }};
}

// Not the status's message, which may quote the job.
void LogCall(Method method, const CallSeries& series, absl::StatusCode code, int diagnostics,
             std::chrono::nanoseconds duration) {
  // The others are a caller's or a plugin's doing, and come in floods.
  const LogLevel level = code == absl::StatusCode::kInternal ? LogLevel::kError : LogLevel::kDebug;
  if (!IsLogged(level)) return;
  Log(level, "call",
      {{"method", kMethodNames[static_cast<size_t>(method)]},
       {"backend", series.backend()},
       {"status", absl::StatusCodeToString(code)},
       {"diagnostics", diagnostics},
       {"microseconds", duration / std::chrono::microseconds(1)}});
}

}  // namespace

TranslationService::TranslationService(const CurrentSnapshot& snapshot, const Metrics& metrics)
    : snapshot_(snapshot), metrics_(metrics), plugin_workers_(kMostPluginThreads) {}

template <typename Request, typename Response, typename Work>
grpc::ServerUnaryReactor* TranslationService::Answer(Method method,
                                                     grpc::CallbackServerContext* context,
                                                     const Request* request, Response* response,
                                                     Work work) {
  grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
  std::shared_ptr<const Snapshot> snapshot = snapshot_.Get();
  const bool waits = NamesPlugin(*request, snapshot->engine.catalog());
  metrics_.in_flight().Increment();
  auto answer = [=, this, snapshot = std::move(snapshot),
                 start = std::chrono::steady_clock::now()] {
    const Caller caller = CallerOf(*context);
    absl::Status status = caller.Check();
    if (status.ok()) status = work(*snapshot, caller);
    metrics_.in_flight().Decrement();
    const auto duration = std::chrono::steady_clock::now() - start;

    CallSeries& series = snapshot->metrics.Of(method, BackendOf(*request, *response));
    series.Record(status.code(), duration);
    CountDiagnostics(*response, metrics_);
    LogCall(method, series, status.code(), DiagnosticsOf(*response).size(), duration);
    reactor->Finish(ToGrpcStatus(status, DiagnosticsOf(*response)));
  };
  if (waits) {
    plugin_workers_.Submit(std::move(answer));
  } else {
    answer();
  }
  return reactor;
}

grpc::ServerUnaryReactor* TranslationService::Translate(grpc::CallbackServerContext* context,
                                                        const v1::TranslateRequest* request,
                                                        v1::TranslateResponse* response) {
  return Answer(Method::kTranslate, context, request, response,
                [=](const Snapshot& snapshot, const Caller& caller) {
                  return snapshot.engine.Translate(*request, *response, caller);
                });
}

grpc::ServerUnaryReactor* TranslationService::Detranslate(grpc::CallbackServerContext* context,
                                                          const v1::DetranslateRequest* request,
                                                          v1::DetranslateResponse* response) {
  return Answer(Method::kDetranslate, context, request, response,
                [=](const Snapshot& snapshot, const Caller& caller) {
                  return snapshot.engine.Detranslate(*request, *response, caller);
                });
}

grpc::ServerUnaryReactor* TranslationService::Validate(grpc::CallbackServerContext* context,
                                                       const v1::ValidateRequest* request,
                                                       v1::ValidateResponse* response) {
  return Answer(Method::kValidate, context, request, response,
                [=](const Snapshot& snapshot, const Caller& caller) {
                  return snapshot.engine.Validate(*request, *response, caller);
                });
}

grpc::ServerUnaryReactor* TranslationService::BatchTranslate(
    grpc::CallbackServerContext* context, const v1::BatchTranslateRequest* request,
    v1::BatchTranslateResponse* response) {
  return Answer(Method::kBatchTranslate, context, request, response,
                [=](const Snapshot& snapshot, const Caller& caller) {
                  return snapshot.engine.BatchTranslate(*request, *response, caller);
                });
}

grpc::ServerUnaryReactor* TranslationService::ListBackends(grpc::CallbackServerContext* context,
                                                           const v1::ListBackendsRequest* request,
                                                           v1::ListBackendsResponse* response) {
  return Answer(Method::kListBackends, context, request, response,
                [=](const Snapshot& snapshot, const Caller& /*caller*/) {
                  return snapshot.engine.ListBackends(*request, *response);
                });
}

grpc::ServerUnaryReactor* TranslationService::ListQueues(grpc::CallbackServerContext* context,
                                                         const v1::ListQueuesRequest* request,
                                                         v1::ListQueuesResponse* response) {
  return Answer(Method::kListQueues, context, request, response,
                [=](const Snapshot& snapshot, const Caller& /*caller*/) {
                  return snapshot.engine.ListQueues(*request, *response);
                });
}

grpc::ServerUnaryReactor* TranslationService::GetConfigStatus(
    grpc::CallbackServerContext* context, const v1::GetConfigStatusRequest* request,
    v1::GetConfigStatusResponse* response) {
  return Answer(Method::kGetConfigStatus, context, request, response,
                [=](const Snapshot& snapshot, const Caller& /*caller*/) {
                  FillStatus(snapshot, *request, *response);
                  return absl::OkStatus();
                });
}

}  // namespace jobglot::service
