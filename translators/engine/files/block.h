// The shell text that writes a job's included files before its program starts.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_FILES_BLOCK_H_
#define JOBGLOT_TRANSLATORS_ENGINE_FILES_BLOCK_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::files {

// Where a pod sees the ConfigMap that holds the files.
inline constexpr absl::string_view kMountedFiles = "/.jobglot-files";

struct FilesBlock {
  // An absolute path, or "." for the folder that the container starts in. Empty: a new temporary
  // folder, in which the program then starts.
  std::string folder;
  // Whether the contents are copied from kMountedFiles. Otherwise the block holds them.
  bool mounted = false;
  std::vector<v1::File> files;
};

// Puts the block in front of the container's wrapper.
void AddBlock(const FilesBlock& block, v1::Container& container);

// The inverse. Gives nothing, and leaves the container alone, unless its wrapper starts with such a
// block that nobody has edited. The files of a `mounted` block have no content.
std::optional<FilesBlock> TakeBlock(v1::Container& container, absl::string_view field,
                                    Report& report);

// Whether TakeBlock may find one.
bool MayHaveBlock(const v1::Container& container);

}  // namespace jobglot::files

#endif  // JOBGLOT_TRANSLATORS_ENGINE_FILES_BLOCK_H_
