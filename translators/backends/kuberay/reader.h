// The RayJobs of a manifest.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_READER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_READER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot::kuberay {

absl::StatusOr<std::vector<ParsedJob>> ReadManifest(absl::string_view text, const Context& context,
                                                    Report& report);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_READER_H_
