// Makes a catalog from configuration files.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_CONFIG_H_
#define JOBGLOT_TRANSLATORS_ENGINE_CONFIG_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "translators/engine/catalog.h"

namespace jobglot {

struct ConfigFile {
  std::string name;
  // As saved, in any encoding.
  std::string bytes;
};

// Fails with INVALID_ARGUMENT, naming the file, the line and the cause, if any file is bad.
absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(absl::Span<const ConfigFile> files);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_CONFIG_H_
