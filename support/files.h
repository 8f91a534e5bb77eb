// Reads files for the daemon and the command line; the engine itself never does.
#ifndef JOBGLOT_SUPPORT_FILES_H_
#define JOBGLOT_SUPPORT_FILES_H_

#include <cstdio>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace jobglot::support {

// Far above what the engine takes, so that its own refusal is the one that users see.
inline constexpr size_t kMostFileBytes = size_t{64} << 20;

// The rest of an open stream; `name` is for errors. An endless stream is refused.
absl::StatusOr<std::string> ReadStream(std::FILE* stream, absl::string_view name,
                                       size_t most_bytes = kMostFileBytes);

absl::StatusOr<std::string> ReadFile(const std::string& path, size_t most_bytes = kMostFileBytes);

// Readers see the old file or the new one, also after a crash. Only its owner may read it.
absl::Status ReplaceFile(const std::string& path, absl::string_view bytes);

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_FILES_H_
