// Finds the backend whose manager has spoken, and has it read the statuses.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_STATUSES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_STATUSES_H_

#include "absl/status/status.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/registry.h"

namespace jobglot {

absl::Status ReadStatuses(const v1::TranslateStatusRequest& request, const Registry& backends,
                          const Limits& limits, v1::TranslateStatusResponse& response,
                          Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_STATUSES_H_
