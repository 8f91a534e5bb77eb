// Makes the output of `kubectl get -o yaml` fit to be applied again.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_SERVER_FIELDS_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_SERVER_FIELDS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// What the Job controller puts on its pods.
inline constexpr absl::string_view kJobNameLabel = "batch.kubernetes.io/job-name";
inline constexpr absl::string_view kJobUidLabel = "batch.kubernetes.io/controller-uid";

// Removes what the API server and its controllers added, with one note that names it. An object
// that was written by hand keeps all but its status. `object` stands at `path` in its file.
void RemoveServerFields(document::Node& object, const std::string& path, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_SERVER_FIELDS_H_
