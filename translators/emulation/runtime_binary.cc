#include "translators/emulation/runtime_binary.h"

#include <cstddef>

// This folder's CMakeLists.txt defines these labels around each embedded file.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" const char jobglot_runtime_amd64_bytes[], jobglot_runtime_amd64_bytes_end[],
    jobglot_runtime_amd64_xz[], jobglot_runtime_amd64_xz_end[], jobglot_runtime_amd64_gz[],
    jobglot_runtime_amd64_gz_end[], jobglot_runtime_arm64_bytes[],
    jobglot_runtime_arm64_bytes_end[], jobglot_runtime_arm64_xz[], jobglot_runtime_arm64_xz_end[],
    jobglot_runtime_arm64_gz[], jobglot_runtime_arm64_gz_end[];
// NOLINTEND(readability-identifier-naming)

namespace jobglot {
namespace {

absl::string_view BytesBetween(const char* begin, const char* end) {
  return {begin, static_cast<size_t>(end - begin)};
}

}  // namespace

RuntimeBinary RuntimeBinaryFor(absl::string_view architecture) {
  if (architecture == "amd64") {
    return {BytesBetween(jobglot_runtime_amd64_bytes, jobglot_runtime_amd64_bytes_end),
            BytesBetween(jobglot_runtime_amd64_xz, jobglot_runtime_amd64_xz_end),
            BytesBetween(jobglot_runtime_amd64_gz, jobglot_runtime_amd64_gz_end)};
  }
  if (architecture == "arm64") {
    return {BytesBetween(jobglot_runtime_arm64_bytes, jobglot_runtime_arm64_bytes_end),
            BytesBetween(jobglot_runtime_arm64_xz, jobglot_runtime_arm64_xz_end),
            BytesBetween(jobglot_runtime_arm64_gz, jobglot_runtime_arm64_gz_end)};
  }
  return {};
}

}  // namespace jobglot
