// A Job as a RayJob.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_WRITER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_WRITER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// `as_released` leaves out what earlier releases did not add for Ray's sake, to recognise their
// work.
document::Node WriteRayJob(const v1::Job& given, const Context& context, Report& report,
                           bool as_released = false);

// The RayJob, after its companions and config maps.
absl::StatusOr<std::vector<v1::Document>> WriteManifests(const v1::Job& job, const Context& context,
                                                         Report& report);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_WRITER_H_
