// Loads configuration once, for a program that would rather stop than go on without a part of it.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_LOAD_H_
#define JOBGLOT_TRANSLATORS_CONFIG_LOAD_H_

#include <memory>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "translators/config/configuration.h"
#include "translators/config/findings.h"

namespace jobglot::config {

// INVALID_ARGUMENT, naming the file, the line and the cause, if any source has an error.
// `findings`, if given, receives every error and warning.
absl::Status RequireValid(const Configuration& configuration, Findings* findings = nullptr);

// The catalog of files that must all be valid. It has no plugins.
absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(absl::Span<const File> files,
                                                           const Policy& policy = {},
                                                           Findings* findings = nullptr);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_LOAD_H_
