// Serves the engine over gRPC, and to the JSON port.
#ifndef JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_
#define JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_

#include <array>
#include <functional>
#include <memory>
#include <utility>

#include "jobglot/v1/translation_service.grpc.pb.h"
#include "service/config/snapshot.h"
#include "service/metrics/metrics.h"
#include "service/rpc/exchange.h"
#include "service/rpc/open_calls.h"
#include "service/rpc/scheduler.h"

namespace jobglot::service {

// Its methods take raw bytes, so that a request can be refused before it is parsed.
class TranslationService final : public v1::TranslationService::Service {
 public:
  TranslationService(const CurrentSnapshot& snapshot, const Metrics& metrics,
                     const Capacity& capacity, OpenCalls& open_calls);

  void Start(Method method, std::unique_ptr<Exchange> exchange) {
    starters_.at(static_cast<size_t>(method))(std::move(exchange));
  }

 private:
  template <typename Request, typename Response>
  class Call;

  template <typename Request, typename Response>
  using Work = absl::Status (*)(const Snapshot& snapshot, const Request& request,
                                Response& response, const Caller& caller,
                                const ForEachIndex& for_each);

  template <typename Request, typename Response>
  void Serve(Method method, Work<Request, Response> work);

  const CurrentSnapshot& snapshot_;
  const Metrics& metrics_;
  OpenCalls& open_calls_;
  std::array<std::function<void(std::unique_ptr<Exchange>)>, kMethodNames.size()> starters_;
  Scheduler scheduler_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_
