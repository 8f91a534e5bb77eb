// Converts between a group's rayStartParams and the options of `ray start`. As the operator does,
// it also derives options from the container's resources.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_START_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_START_OPTIONS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// Shell text, since KubeRay gives the values to a shell as they are. `field` is that of `params`.
std::string StartOptions(const v1::TaskGroup& group, document::Node params,
                         const std::string& field, Report& report);

// The rayStartParams that `options` stand for, less those that the group's resources imply.
document::Node StartParams(const v1::TaskGroup& group, absl::string_view options);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_START_OPTIONS_H_
