// Reads files for the daemon and the command line; the engine itself never does.
#ifndef JOBGLOT_SUPPORT_FILES_H_
#define JOBGLOT_SUPPORT_FILES_H_

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/engine/config.h"

namespace jobglot::support {

// The rest of an open stream; `name` is for errors. An endless stream is refused.
absl::StatusOr<std::string> ReadStream(std::FILE* stream, absl::string_view name);

absl::StatusOr<std::string> ReadFile(const std::string& path);

// Each path is a file, or a folder that stands for the .yaml, .yml, .json and .txt files in it and
// below it, in the order of their paths. Hidden entries are passed over, which also leaves out the
// second copy of each file in a mounted ConfigMap.
absl::StatusOr<std::vector<ConfigFile>> ReadConfigFiles(absl::Span<const std::string> paths);

// The catalog of those files, whose profiles may read this process's environment. See LoadCatalog.
absl::StatusOr<std::shared_ptr<const Catalog>> LoadConfig(absl::Span<const std::string> paths,
                                                          std::vector<ConfigFinding>& findings);

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_FILES_H_
