// Serves the engine to the calls of both ports, gRPC and JSON.
#ifndef JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_
#define JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_

#include <array>
#include <functional>
#include <memory>
#include <utility>

#include "service/config/snapshot.h"
#include "service/metrics/metrics.h"
#include "service/rpc/exchange.h"
#include "service/rpc/scheduler.h"

namespace jobglot::service {

class TranslationService {
 public:
  TranslationService(const CurrentSnapshot& snapshot, const Metrics& metrics,
                     const Capacity& capacity);

  int threads() const { return scheduler_.threads(); }

  void Start(Method method, std::shared_ptr<Exchange> exchange) {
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
  std::array<std::function<void(std::shared_ptr<Exchange>)>, kMethodNames.size()> starters_;
  Scheduler scheduler_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_
