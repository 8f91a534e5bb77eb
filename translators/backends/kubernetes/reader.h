// From a manifest to its jobs.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_READER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_READER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot::kubernetes {

absl::StatusOr<std::vector<ParsedJob>> ReadManifest(absl::string_view text, const Context& context,
                                                    Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_READER_H_
