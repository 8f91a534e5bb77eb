// The static program jobglot-run, as the build embedded it, so that it can travel with a job.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_RUNTIME_BINARY_H_
#define JOBGLOT_TRANSLATORS_EMULATION_RUNTIME_BINARY_H_

#include "absl/strings/string_view.h"

namespace jobglot {

struct RuntimeBinary {
  absl::string_view bytes;
  // The same bytes as an .xz file, which is the smaller, and as a .gz file, which any host unpacks.
  absl::string_view xz;
  absl::string_view gz;
};

// For "amd64" or "arm64". Empty for any other name, and if this build lacks that architecture.
RuntimeBinary RuntimeBinaryFor(absl::string_view architecture);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_EMULATION_RUNTIME_BINARY_H_
