// Serves the engine over gRPC.
#ifndef JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_
#define JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_

#include "jobglot/v1/translation_service.grpc.pb.h"
#include "service/config/snapshot.h"
#include "service/metrics/metrics.h"
#include "service/rpc/workers.h"

namespace jobglot::service {

// A call that names a plugin gets a thread of its own to wait on. The others are answered on gRPC's
// threads, since the engine waits for nothing else.
class TranslationService final : public v1::TranslationService::CallbackService {
 public:
  TranslationService(const CurrentSnapshot& snapshot, const Metrics& metrics);

  grpc::ServerUnaryReactor* Translate(grpc::CallbackServerContext* context,
                                      const v1::TranslateRequest* request,
                                      v1::TranslateResponse* response) override;

  grpc::ServerUnaryReactor* Detranslate(grpc::CallbackServerContext* context,
                                        const v1::DetranslateRequest* request,
                                        v1::DetranslateResponse* response) override;

  grpc::ServerUnaryReactor* Validate(grpc::CallbackServerContext* context,
                                     const v1::ValidateRequest* request,
                                     v1::ValidateResponse* response) override;

  grpc::ServerUnaryReactor* BatchTranslate(grpc::CallbackServerContext* context,
                                           const v1::BatchTranslateRequest* request,
                                           v1::BatchTranslateResponse* response) override;

  grpc::ServerUnaryReactor* ListBackends(grpc::CallbackServerContext* context,
                                         const v1::ListBackendsRequest* request,
                                         v1::ListBackendsResponse* response) override;

  grpc::ServerUnaryReactor* ListQueues(grpc::CallbackServerContext* context,
                                       const v1::ListQueuesRequest* request,
                                       v1::ListQueuesResponse* response) override;

  grpc::ServerUnaryReactor* GetConfigStatus(grpc::CallbackServerContext* context,
                                            const v1::GetConfigStatusRequest* request,
                                            v1::GetConfigStatusResponse* response) override;

 private:
  // `work` takes the Snapshot and the Caller, fills the response and gives the status.
  template <typename Request, typename Response, typename Work>
  grpc::ServerUnaryReactor* Answer(Method method, grpc::CallbackServerContext* context,
                                   const Request* request, Response* response, Work work);

  const CurrentSnapshot& snapshot_;
  const Metrics& metrics_;
  Workers plugin_workers_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_TRANSLATION_SERVICE_H_
