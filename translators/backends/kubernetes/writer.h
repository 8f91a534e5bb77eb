// From a job to its manifests.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_WRITER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_WRITER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "translators/core/backend.h"

namespace jobglot::kubernetes {

absl::StatusOr<std::vector<v1::Document>> WriteManifests(const v1::Job& job, const Context& context,
                                                         Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_WRITER_H_
