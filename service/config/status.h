// Reports the state of a snapshot's sources: in GetConfigStatus, in the log and as metrics.
#ifndef JOBGLOT_SERVICE_CONFIG_STATUS_H_
#define JOBGLOT_SERVICE_CONFIG_STATUS_H_

#include <vector>

#include "jobglot/v1/translation_service.pb.h"
#include "prometheus/metric_family.h"
#include "service/config/snapshot.h"

namespace jobglot::service {

void FillStatus(const Snapshot& snapshot, const v1::GetConfigStatusRequest& request,
                v1::GetConfigStatusResponse& response);

void LogChanges(const Snapshot& before, const Snapshot& after);

// Includes the metrics of calls. A series disappears together with its source or backend.
std::vector<prometheus::MetricFamily> MetricsOf(const Snapshot& snapshot);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_STATUS_H_
