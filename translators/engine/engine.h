// The translator itself: what the daemon serves and the command line runs.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_ENGINE_H_
#define JOBGLOT_TRANSLATORS_ENGINE_ENGINE_H_

#include <functional>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/limits.h"
#include "translators/engine/caller.h"
#include "translators/engine/catalog.h"

namespace jobglot {

// Calls `step` for each index below `count`, on any threads, and returns when all have ended.
using ForEachIndex = std::function<void(int count, absl::FunctionRef<void(int)> step)>;

// Immutable, cheap to make, and safe to call from many threads.
//
// A bad job gives INVALID_ARGUMENT with a readable message. The response then holds every
// diagnostic and no result. A call waits only for a plugin that it names, and fails with it.
class Engine {
 public:
  explicit Engine(std::shared_ptr<const Catalog> catalog = BuiltinCatalog(), Limits limits = {})
      : catalog_(std::move(catalog)), limits_(limits) {}

  absl::Status Translate(const v1::TranslateRequest& request, v1::TranslateResponse& response,
                         const Caller& caller = {}) const;

  // Fails only for too many requests or too much output, or once the caller has left.
  absl::Status BatchTranslate(const v1::BatchTranslateRequest& request,
                              v1::BatchTranslateResponse& response, const Caller& caller = {},
                              const ForEachIndex& for_each = nullptr) const;

  absl::Status Detranslate(const v1::DetranslateRequest& request, v1::DetranslateResponse& response,
                           const Caller& caller = {}) const;

  // Fails only for a wrong request (no input, an unknown format or source profile, too much output
  // for its targets), never for a bad job. A target whose profile is unknown is invalid.
  absl::Status Validate(const v1::ValidateRequest& request, v1::ValidateResponse& response,
                        const Caller& caller = {}) const;

  absl::Status ListBackends(const v1::ListBackendsRequest& request,
                            v1::ListBackendsResponse& response) const;

  absl::Status ListQueues(const v1::ListQueuesRequest& request,
                          v1::ListQueuesResponse& response) const;

  absl::Status ListProfiles(const v1::ListProfilesRequest& request,
                            v1::ListProfilesResponse& response) const;

  absl::Status TranslateStatus(const v1::TranslateStatusRequest& request,
                               v1::TranslateStatusResponse& response,
                               const Caller& caller = {}) const;

  const Catalog& catalog() const { return *catalog_; }
  const Limits& limits() const { return limits_; }

 private:
  std::shared_ptr<const Catalog> catalog_;
  Limits limits_;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_ENGINE_H_
