// Makes a catalog from configuration files.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_CONFIG_H_
#define JOBGLOT_TRANSLATORS_ENGINE_CONFIG_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "translators/engine/catalog.h"
#include "translators/engine/config_source.h"

namespace jobglot {

struct ConfigFinding {
  std::string file;
  v1::Diagnostic diagnostic;
};

// Fails with INVALID_ARGUMENT, naming the file, the line and the cause, if any file is bad.
// `findings`, if given, receives every error and warning.
absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(
    absl::Span<const ConfigFile> files, const LoadOptions& options = {},
    std::vector<ConfigFinding>* findings = nullptr);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_CONFIG_H_
