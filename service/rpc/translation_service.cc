#include "service/rpc/translation_service.h"

#include <array>
#include <chrono>
#include <memory>
#include <utility>

#include "google/protobuf/arena.h"
#include "service/config/status.h"
#include "service/log/log.h"
#include "service/rpc/call_traits.h"
#include "service/rpc/status.h"
#include "service/rpc/wire.h"

namespace jobglot::service {
namespace {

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

template <auto kMethod, typename Request, typename Response>
absl::Status AskEngine(const Snapshot& snapshot, const Request& request, Response& response,
                       const Caller& caller, const ForEachIndex& for_each) {
  if constexpr (requires { request.requests(); }) {
    return (snapshot.engine.*kMethod)(request, response, caller, for_each);
  } else if constexpr (requires { request.source(); }) {
    return (snapshot.engine.*kMethod)(request, response, caller);
  } else {
    return (snapshot.engine.*kMethod)(request, response);
  }
}

absl::Status AskStatus(const Snapshot& snapshot, const v1::GetConfigStatusRequest& request,
                       v1::GetConfigStatusResponse& response, const Caller& /*caller*/,
                       const ForEachIndex& /*for_each*/) {
  FillStatus(snapshot, request, response);
  return absl::OkStatus();
}

}  // namespace

// One call, from its arrival to its answer. What gRPC lends it is gone after that.
template <typename Request, typename Response>
class TranslationService::Call final
    : public std::enable_shared_from_this<Call<Request, Response>> {
 public:
  Call(TranslationService& service, Method method, Work<Request, Response> work,
       const grpc::CallbackServerContext& context, grpc::ServerUnaryReactor& reactor,
       const grpc::ByteBuffer& input, grpc::ByteBuffer& output)
      : service_(service),
        method_(method),
        work_(work),
        caller_(CallerOf(context)),
        reactor_(reactor),
        input_(input),
        output_(output),
        bytes_(input.Length()),
        snapshot_(service.snapshot_.Get()) {}

  void Start() {
    service_.metrics_.in_flight().Increment();
    if (const absl::Status entered = Enter(service_.scheduler_.gate()); !entered.ok())
      return Answer(entered)();
    service_.scheduler_.Run(bytes_, [self = this->shared_from_this()] { return self->Parse(); });
  }

 private:
  absl::Status Enter(Gate& gate) {
    if (gate_ != nullptr) std::exchange(gate_, nullptr)->Leave(bytes_);
    absl::Status entered = gate.Enter(bytes_);
    if (entered.ok()) gate_ = &gate;
    return entered;
  }

  Reply Parse() {
    absl::Status status = caller_.Check();
    if (status.ok()) status = ParseRequest(input_, snapshot_->engine.limits().nodes, *request_);
    if (!status.ok()) return Answer(status);
    Scheduler& scheduler = service_.scheduler_;
    const PluginNames plugins = PluginsOf(*request_, snapshot_->engine.catalog());
    if (plugins.empty()) {
      const size_t weight = bytes_ * PassesOf(*request_);
      if (Scheduler::IsSmall(weight) == Scheduler::IsSmall(bytes_)) return PerformOnAllCores();
      scheduler.Run(weight,
                    [self = this->shared_from_this()] { return self->PerformOnAllCores(); });
      return [] {};
    }

    plugin_gate_ = scheduler.GateOf(plugins);
    if (status = Enter(*plugin_gate_); !status.ok()) return Answer(status);
    // Items that wait for a plugin must stay off the threads that others need.
    scheduler.RunApart([self = this->shared_from_this()] { self->Perform(nullptr)(); });
    return [] {};
  }

  Reply PerformOnAllCores() {
    return Perform([this](int count, auto step) { service_.scheduler_.ForEach(count, step); });
  }

  Reply Perform(const ForEachIndex& for_each) {
    return Answer(work_(*snapshot_, *request_, response_, caller_, for_each));
  }

  // The reply needs nothing of this call, which may end before it is sent.
  Reply Answer(const absl::Status& status) {
    if (status.ok()) {
      grpc::ByteBuffer bytes = SerializeResponse(response_);
      output_.Swap(&bytes);
    }
    if (gate_ != nullptr) gate_->Leave(bytes_);
    const auto duration = std::chrono::steady_clock::now() - start_;
    CallSeries& series = snapshot_->metrics.Of(method_, BackendOf(*request_, response_));
    series.Record(status.code(), duration);
    service_.metrics_.in_flight().Decrement();
    CountDiagnostics(response_, service_.metrics_);
    LogCall(method_, series, status.code(), DiagnosticsOf(response_).size(), duration);
    return [&reactor = reactor_, outcome = ToGrpcStatus(status, DiagnosticsOf(response_))] {
      reactor.Finish(outcome);
    };
  }

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  TranslationService& service_;
  const Method method_;
  const Work<Request, Response> work_;
  const Caller caller_;
  grpc::ServerUnaryReactor& reactor_;
  const grpc::ByteBuffer& input_;
  grpc::ByteBuffer& output_;
  const size_t bytes_;
  const std::shared_ptr<const Snapshot> snapshot_;
  // The one that it is inside, if any.
  Gate* gate_ = nullptr;
  std::shared_ptr<Gate> plugin_gate_;
  // Holds a typical request.
  alignas(8) std::array<char, 2048> first_block_;
  google::protobuf::Arena arena_{first_block_.data(), first_block_.size()};
  Request* const request_ = google::protobuf::Arena::CreateMessage<Request>(&arena_);
  Response response_;
};

template <typename Request, typename Response>
void TranslationService::Serve(Method method, Work<Request, Response> work) {
  const google::protobuf::ServiceDescriptor& service = *Request::descriptor()->file()->service(0);
  const int index =
      service.FindMethodByName(std::string(kMethodNames[static_cast<size_t>(method)]))->index();
  // As the generated WithRawCallbackMethod classes do, without one base class for each method.
  MarkMethodRawCallback(
      index, new grpc::internal::CallbackUnaryHandler<grpc::ByteBuffer, grpc::ByteBuffer>(
                 [=, this](grpc::CallbackServerContext* context, const grpc::ByteBuffer* input,
                           grpc::ByteBuffer* output) {
                   grpc::ServerUnaryReactor* reactor = context->DefaultReactor();
                   std::make_shared<Call<Request, Response>>(*this, method, work, *context,
                                                             *reactor, *input, *output)
                       ->Start();
                   return reactor;
                 }));
}

TranslationService::TranslationService(const CurrentSnapshot& snapshot, const Metrics& metrics,
                                       const Capacity& capacity, const OpenCalls& open_calls)
    : snapshot_(snapshot), metrics_(metrics), scheduler_(capacity, open_calls) {
  Serve(Method::kTranslate,
        AskEngine<&Engine::Translate, v1::TranslateRequest, v1::TranslateResponse>);
  Serve(Method::kDetranslate,
        AskEngine<&Engine::Detranslate, v1::DetranslateRequest, v1::DetranslateResponse>);
  Serve(Method::kValidate, AskEngine<&Engine::Validate, v1::ValidateRequest, v1::ValidateResponse>);
  Serve(Method::kBatchTranslate,
        AskEngine<&Engine::BatchTranslate, v1::BatchTranslateRequest, v1::BatchTranslateResponse>);
  Serve(Method::kListBackends,
        AskEngine<&Engine::ListBackends, v1::ListBackendsRequest, v1::ListBackendsResponse>);
  Serve(Method::kListQueues,
        AskEngine<&Engine::ListQueues, v1::ListQueuesRequest, v1::ListQueuesResponse>);
  Serve(Method::kGetConfigStatus, AskStatus);
}

}  // namespace jobglot::service
