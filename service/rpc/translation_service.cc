#include "service/rpc/translation_service.h"

#include <chrono>
#include <memory>

#include "service/log/log.h"
#include "service/rpc/status.h"

namespace jobglot::service {
namespace {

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

// The lists are about no one backend.
absl::string_view BackendOf(const google::protobuf::Message& /*request*/,
                            const google::protobuf::Message& /*response*/) {
  return "";
}

template <typename Response>
const Diagnostics& DiagnosticsOf(const Response& response) {
  return response.diagnostics();
}

const Diagnostics& DiagnosticsOf(const v1::ListBackendsResponse& /*response*/) {
  return v1::DiagnosticList::default_instance().diagnostics();
}

// Not the status's message, which may quote the job.
void LogCall(Method method, const CallSeries& series, absl::StatusCode code, int diagnostics,
             std::chrono::nanoseconds duration) {
  const bool expected = code == absl::StatusCode::kOk || code == absl::StatusCode::kInvalidArgument;
  const LogLevel level = expected ? LogLevel::kDebug : LogLevel::kError;
  if (!IsLogged(level)) return;
  Log(level, "call",
      {{"method", kMethodNames[static_cast<size_t>(method)]},
       {"backend", series.backend()},
       {"status", absl::StatusCodeToString(code)},
       {"diagnostics", diagnostics},
       {"microseconds", duration / std::chrono::microseconds(1)}});
}

}  // namespace

template <typename Request, typename Response>
grpc::ServerUnaryReactor* TranslationService::Answer(
    Method method, absl::Status (Engine::*work)(const Request&, Response&) const,
    grpc::CallbackServerContext& context, const Request& request, Response& response) const {
  const auto start = std::chrono::steady_clock::now();
  metrics_.in_flight().Increment();
  const std::shared_ptr<const Snapshot> snapshot = snapshot_.Get();
  const absl::Status status = (snapshot->engine.*work)(request, response);
  metrics_.in_flight().Decrement();
  const auto duration = std::chrono::steady_clock::now() - start;

  const Diagnostics& diagnostics = DiagnosticsOf(response);
  const CallSeries& series = snapshot->metrics.Of(method, BackendOf(request, response));
  series.Record(status.code(), duration);
  for (const v1::Diagnostic& diagnostic : diagnostics) metrics_.CountDiagnostic(diagnostic);
  LogCall(method, series, status.code(), diagnostics.size(), duration);

  grpc::ServerUnaryReactor* reactor = context.DefaultReactor();
  reactor->Finish(ToGrpcStatus(status, diagnostics));
  return reactor;
}

grpc::ServerUnaryReactor* TranslationService::Translate(grpc::CallbackServerContext* context,
                                                        const v1::TranslateRequest* request,
                                                        v1::TranslateResponse* response) {
  return Answer(Method::kTranslate, &Engine::Translate, *context, *request, *response);
}

grpc::ServerUnaryReactor* TranslationService::Detranslate(grpc::CallbackServerContext* context,
                                                          const v1::DetranslateRequest* request,
                                                          v1::DetranslateResponse* response) {
  return Answer(Method::kDetranslate, &Engine::Detranslate, *context, *request, *response);
}

grpc::ServerUnaryReactor* TranslationService::Validate(grpc::CallbackServerContext* context,
                                                       const v1::ValidateRequest* request,
                                                       v1::ValidateResponse* response) {
  return Answer(Method::kValidate, &Engine::Validate, *context, *request, *response);
}

grpc::ServerUnaryReactor* TranslationService::ListBackends(grpc::CallbackServerContext* context,
                                                           const v1::ListBackendsRequest* request,
                                                           v1::ListBackendsResponse* response) {
  return Answer(Method::kListBackends, &Engine::ListBackends, *context, *request, *response);
}

grpc::ServerUnaryReactor* TranslationService::ListQueues(grpc::CallbackServerContext* context,
                                                         const v1::ListQueuesRequest* request,
                                                         v1::ListQueuesResponse* response) {
  return Answer(Method::kListQueues, &Engine::ListQueues, *context, *request, *response);
}

}  // namespace jobglot::service
