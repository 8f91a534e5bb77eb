// Serves the engine over gRPC.
#ifndef JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_
#define JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_

#include "jobglot/v1/translation_service.grpc.pb.h"
#include "service/metrics/metrics.h"
#include "service/rpc/snapshot.h"

namespace jobglot::service {

// Calls are answered on gRPC's own threads, since the engine never waits for anything.
class TranslationService final : public v1::TranslationService::CallbackService {
 public:
  TranslationService(const CurrentSnapshot& snapshot, const Metrics& metrics)
      : snapshot_(snapshot), metrics_(metrics) {}

  grpc::ServerUnaryReactor* Translate(grpc::CallbackServerContext* context,
                                      const v1::TranslateRequest* request,
                                      v1::TranslateResponse* response) override;

  grpc::ServerUnaryReactor* Detranslate(grpc::CallbackServerContext* context,
                                        const v1::DetranslateRequest* request,
                                        v1::DetranslateResponse* response) override;

  grpc::ServerUnaryReactor* Validate(grpc::CallbackServerContext* context,
                                     const v1::ValidateRequest* request,
                                     v1::ValidateResponse* response) override;

  grpc::ServerUnaryReactor* ListBackends(grpc::CallbackServerContext* context,
                                         const v1::ListBackendsRequest* request,
                                         v1::ListBackendsResponse* response) override;

  grpc::ServerUnaryReactor* ListQueues(grpc::CallbackServerContext* context,
                                       const v1::ListQueuesRequest* request,
                                       v1::ListQueuesResponse* response) override;

 private:
  template <typename Request, typename Response>
  grpc::ServerUnaryReactor* Answer(Method method,
                                   absl::Status (Engine::*work)(const Request&, Response&) const,
                                   grpc::CallbackServerContext& context, const Request& request,
                                   Response& response) const;

  const CurrentSnapshot& snapshot_;
  const Metrics& metrics_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_
