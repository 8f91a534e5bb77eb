// The containers that fetch a job's inputs and store its outputs.
#ifndef JOBGLOT_TRANSLATORS_POD_DEFAULTS_CO_PILOT_H_
#define JOBGLOT_TRANSLATORS_POD_DEFAULTS_CO_PILOT_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/pod_defaults/section.h"
#include "translators/pod_defaults/workload.h"

namespace jobglot::pod_defaults {

bool IsCoPilot(const CoPilot& pilot, const document::Node& container);

// Reports what co-pilot cannot do with this data.
void CheckData(const CoPilot& pilot, const v1::Data& data, Report& report);

void AddCoPilot(const CoPilot& pilot, const v1::Data& data, document::Node& spec,
                const Notes& notes);

}  // namespace jobglot::pod_defaults

#endif  // JOBGLOT_TRANSLATORS_POD_DEFAULTS_CO_PILOT_H_
