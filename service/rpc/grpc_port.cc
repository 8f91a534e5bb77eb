#include "service/rpc/grpc_port.h"

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <thread>
#include <utility>

#include "grpcpp/server_context.h"
#include "grpcpp/support/async_unary_call.h"
#include "service/rpc/exchange.h"
#include "service/rpc/wire.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

int IndexOf(size_t method) {
  return v1::TranslateRequest::descriptor()
      ->file()
      ->service(0)
      ->FindMethodByName(std::string(kMethodNames.at(method)))
      ->index();
}

}  // namespace

// Each of its handlers keeps it alive until gRPC has reported that event.
class GrpcPort::GrpcExchange final : public Exchange {
 public:
  explicit GrpcExchange(GrpcPort& port) : port_(port) {}

  ~GrpcExchange() override {
    if (is_open_) port_.open_calls_.Close(context_);
  }

  // Takes the method's next call, and then the one after it.
  static void Await(GrpcPort& port, Method method, int index) {
    const auto self = std::make_shared<GrpcExchange>(port);
    self->self_ = self;
    self->on_close_ = [self](bool /*ok*/) { self->has_left_ = self->context_.IsCancelled(); };
    self->on_arrival_ = [self, method, index](bool ok) {
      if (!ok) {  // The server is shutting down, and no further event follows.
        self->on_close_ = nullptr;
        return;
      }
      self->is_open_ = true;
      self->port_.open_calls_.Open();
      Await(self->port_, method, index);
      self->port_.service_.Start(method, self);
    };
    self->context_.AsyncNotifyWhenDone(&self->on_close_);
    grpc::ServerCompletionQueue& queue = port.loop_.queue();
    port.RequestAsyncUnary(index, &self->context_, &self->input_, &self->writer_, &queue, &queue,
                           &self->on_arrival_);
  }

  size_t request_bytes() const override { return input_.Length(); }

  absl::string_view request_id() const override {
    const auto found = context_.client_metadata().find(kRequestIdHeader);
    return found == context_.client_metadata().end()
               ? ""
               : absl::string_view(found->second.data(), found->second.size());
  }

  Caller caller() const override {
    const bool unbounded = context_.deadline() == std::chrono::system_clock::time_point::max();
    return {unbounded ? absl::InfiniteFuture() : absl::FromChrono(context_.deadline()),
            [this, unbounded] {
              if (!unbounded && context_.deadline() <= std::chrono::system_clock::now()) {
                return absl::DeadlineExceededError("the call's deadline has passed");
              }
              return has_left_ ? absl::CancelledError("the caller has left") : absl::OkStatus();
            }};
  }

  Rounds* rounds() override { return &port_.loop_.rounds(); }

  absl::Status Parse(int64_t most_fields, google::protobuf::Message& request) const override {
    return ParseRequest(input_, most_fields, request);
  }

  absl::Status SetReply(const google::protobuf::Message& response) override {
    // The request is kept too, until the reply is written.
    JOBGLOT_RETURN_IF_ERROR(
        port_.open_calls_.HoldReply(context_, input_.Length() + response.ByteSizeLong()));
    grpc::ByteBuffer bytes = SerializeResponse(response);
    output_.Swap(&bytes);
    return absl::OkStatus();
  }

  void Finish(const absl::Status& status, const Diagnostics& diagnostics) override {
    on_sent_ = [self = self_.lock()](bool /*ok*/) {};
    writer_.Finish(output_, ToGrpcStatus(status, diagnostics), &on_sent_);
  }

  void SucceedAfterRound() override {
    port_.loop_.outbox().Add(context_.peer(),
                             [self = self_.lock()] { self->Finish(absl::OkStatus(), {}); });
  }

 private:
  GrpcPort& port_;
  // It is let go after all that gRPC has lent.
  const std::shared_ptr<const void> token_ = port_.token_;
  std::weak_ptr<GrpcExchange> self_;
  grpc::ServerContext context_;
  grpc::ServerAsyncResponseWriter<grpc::ByteBuffer> writer_{&context_};
  grpc::ByteBuffer input_;
  grpc::ByteBuffer output_;
  CallLoop::Handler on_arrival_;
  CallLoop::Handler on_sent_;
  CallLoop::Handler on_close_;
  bool is_open_ = false;
  std::atomic<bool> has_left_ = false;
};

GrpcPort::GrpcPort(TranslationService& service, OpenCalls& open_calls,
                   const Connections& connections, grpc::ServerBuilder& builder)
    : service_(service),
      open_calls_(open_calls),
      loop_(builder.AddCompletionQueue(), service.threads(), connections) {
  for (size_t method = 0; method < kMethodNames.size(); ++method) MarkMethodRaw(IndexOf(method));
  builder.RegisterService(this);
}

void GrpcPort::TakeCalls() {
  for (size_t method = 0; method < kMethodNames.size(); ++method)
    GrpcExchange::Await(*this, static_cast<Method>(method), IndexOf(method));
}

void GrpcPort::AwaitLastCall() const {
  while (token_.use_count() > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace jobglot::service
