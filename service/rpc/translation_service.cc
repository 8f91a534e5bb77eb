#include "service/rpc/translation_service.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "google/protobuf/arena.h"
#include "service/log/log.h"
#include "service/rpc/call_traits.h"
#include "service/rpc/open_calls.h"
#include "translators/core/printable.h"

namespace jobglot::service {
namespace {

// Not the status's message, which may quote the job.
void LogCall(Method method, const CallSeries& series, absl::string_view profile,
             absl::string_view request_id, absl::StatusCode code, int diagnostics,
             std::chrono::nanoseconds duration) {
  constexpr size_t kLongestRequestId = 128;
  // Other failures are a caller's or a plugin's doing, and come in floods. A caller that marks a
  // call wants to find it.
  const LogLevel level = code == absl::StatusCode::kInternal ? LogLevel::kError
                         : request_id.empty()                ? LogLevel::kDebug
                                                             : LogLevel::kInfo;
  if (!IsLogged(level)) return;
  const std::string shown_id = Printable(request_id, kLongestRequestId);
  Log(level, "call",
      {{"method", kMethodNames[static_cast<size_t>(method)]},
       {"backend", series.backend()},
       {"profile", profile},
       {"request_id", shown_id},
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

// One call, from its arrival to its answer.
//
// A small request is first tried in the small lane, with a small budget for output. If it needs
// more, or names a plugin, it starts again in another lane. While it waits it holds only its bytes.
template <typename Request, typename Response>
class TranslationService::Call final
    : public std::enable_shared_from_this<Call<Request, Response>> {
 public:
  Call(TranslationService& service, Method method, Work<Request, Response> work,
       std::shared_ptr<Exchange> exchange)
      : service_(service),
        method_(method),
        work_(work),
        exchange_(std::move(exchange)),
        bytes_(exchange_->request_bytes()),
        snapshot_(service.snapshot_.Get()) {}

  void Start() {
    service_.metrics_.in_flight().Increment();
    MoveTo(bytes_ <= kSmallRequestBytes ? Lane::kSmall : Lane::kLarge, Request::default_instance());
  }

 private:
  void MoveTo(Lane lane, const Request& request, const PluginNames& plugins = {}) {
    LeaveGate();
    lane_ = lane;
    std::shared_ptr<Gate> gate = service_.scheduler_.GateOf(plugins);
    if (const absl::Status entered = gate->Enter(lane, bytes_); !entered.ok())
      return Answer(entered, request, Response::default_instance());
    gate_ = std::move(gate);
    auto task = [self = this->shared_from_this()] { self->Run(); };
    if (Rounds* own = rounds()) return own->Submit(std::move(task));
    service_.scheduler_.Submit(lane, std::move(task));
  }

  Rounds* rounds() const { return lane_ == Lane::kSmall ? exchange_->rounds() : nullptr; }

  void LeaveGate() {
    if (gate_ != nullptr) std::exchange(gate_, nullptr)->Leave(lane_, bytes_);
  }

  void Run() {
    alignas(8) std::array<char, 2048> first_block;  // Holds a typical request.
    google::protobuf::Arena arena(first_block.data(), first_block.size());
    Request& request = *google::protobuf::Arena::CreateMessage<Request>(&arena);
    Response response;
    const Limits& limits = snapshot_->engine.limits();
    Caller caller = exchange_->caller();
    absl::Status status = caller.Check();
    if (status.ok()) status = exchange_->Parse(limits.nodes, request);
    if (!status.ok()) return Answer(status, request, response);

    const PluginNames plugins = PluginsOf(request, snapshot_->engine.catalog());
    if (!plugins.empty() && lane_ != Lane::kPlugin) return MoveTo(Lane::kPlugin, request, plugins);
    const bool small = lane_ == Lane::kSmall;
    if (small && bytes_ * PassesOf(request) > kSmallRequestBytes)
      return MoveTo(Lane::kLarge, request);

    OutputBudget budget(small ? std::min(limits.reply_bytes, kSmallReplyBytes)
                              : limits.reply_bytes);
    caller.budget = &budget;
    ForEachIndex for_each;
    if (lane_ == Lane::kLarge)
      for_each = [this](int count, auto step) { service_.scheduler_.ForEach(count, step); };
    status = work_(*snapshot_, request, response, caller, for_each);
    if (small && budget.exhausted()) return MoveTo(Lane::kLarge, request);
    Answer(status, request, response);
  }

  void Answer(absl::Status status, const Request& request, const Response& response) {
    if (status.ok()) status = exchange_->SetReply(response);
    LeaveGate();
    const auto duration = std::chrono::steady_clock::now() - start_;
    CallSeries& series = snapshot_->metrics.Of(method_, BackendOf(request, response));
    const absl::string_view profile = ProfileOf(request, snapshot_->engine.catalog());
    series.Record(profile, status.code(), duration);
    service_.metrics_.in_flight().Decrement();
    CountDiagnostics(response, service_.metrics_);
    LogCall(method_, series, profile, exchange_->request_id(), status.code(),
            DiagnosticsOf(response).size(), duration);
    if (!status.ok() || rounds() == nullptr)
      return exchange_->Finish(status, DiagnosticsOf(response));
    exchange_->SucceedAfterRound();
  }

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  TranslationService& service_;
  const Method method_;
  const Work<Request, Response> work_;
  const std::shared_ptr<Exchange> exchange_;
  const size_t bytes_;
  const std::shared_ptr<const Snapshot> snapshot_;
  Lane lane_ = Lane::kSmall;
  // The one that it is inside, if any.
  std::shared_ptr<Gate> gate_;
};

template <typename Request, typename Response>
void TranslationService::Serve(Method method, Work<Request, Response> work) {
  starters_.at(static_cast<size_t>(method)) = [=, this](std::shared_ptr<Exchange> exchange) {
    std::make_shared<Call<Request, Response>>(*this, method, work, std::move(exchange))->Start();
  };
}

TranslationService::TranslationService(const CurrentSnapshot& snapshot, const Metrics& metrics,
                                       const Capacity& capacity)
    : snapshot_(snapshot), metrics_(metrics), scheduler_(capacity) {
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
  Serve(
      Method::kTranslateStatus,
      AskEngine<&Engine::TranslateStatus, v1::TranslateStatusRequest, v1::TranslateStatusResponse>);
  Serve(Method::kListProfiles,
        AskEngine<&Engine::ListProfiles, v1::ListProfilesRequest, v1::ListProfilesResponse>);
  Serve(Method::kGetConfigStatus, AskStatus);
}

}  // namespace jobglot::service
