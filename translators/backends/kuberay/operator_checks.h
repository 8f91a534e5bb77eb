// Reports settings of a RayJob that the API server accepts, but KubeRay's operator or Kueue
// refuses.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_OPERATOR_CHECKS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_OPERATOR_CHECKS_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// `spec` is that of the RayJob that was written for `job`.
void ReportRefusals(const v1::Job& job, const document::Node& spec, Report& report);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_OPERATOR_CHECKS_H_
