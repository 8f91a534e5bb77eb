// Flyte's co-pilot: the containers that fetch a job's inputs and store its outputs.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_CO_PILOT_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_CO_PILOT_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/kube/site_defaults/section.h"
#include "translators/kube/site_defaults/workload.h"

namespace jobglot::site_defaults {

bool IsCoPilot(const CoPilot& pilot, const document::Node& container);

// Reports what co-pilot cannot do with this data.
void CheckData(const CoPilot& pilot, const v1::Data& data, Report& report);

// Returns whether it has added an uploader that AwaitUpload can wait for.
bool AddCoPilot(const CoPilot& pilot, const v1::Data& data, document::Node& spec,
                const Notes& notes);

// Kubernetes ignores a sidecar's exit code. So this puts a wrapper before the main containers'
// commands that waits for the upload, and fails if that does. It reports a pod for which it cannot.
// `group` is null if the job's outcome does not depend on how this pod ends.
void AwaitUpload(const CoPilot& pilot, const v1::TaskGroup* group, document::Node& spec,
                 const Notes& notes);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_CO_PILOT_H_
