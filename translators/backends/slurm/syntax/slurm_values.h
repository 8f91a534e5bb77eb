// The values that only sbatch's options have.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SLURM_VALUES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SLURM_VALUES_H_

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"

namespace jobglot::batch::slurm {

// "4" or "2-8". A list of sizes such as "2,4,8" is not a range.
struct NodeRange {
  int32_t least = 0;
  std::optional<int32_t> most;
};

std::optional<NodeRange> ParseNodeRange(absl::string_view text);

// "[TYPE:]COUNT" of the GPU options, or what follows the name in an entry of --gres.
struct TypedCount {
  absl::string_view type;
  std::optional<int32_t> count;
};

std::optional<TypedCount> ParseTypedCount(absl::string_view text);

// "gpu" for the entry "gpu:a100:2" of --gres.
absl::string_view GresNameOf(absl::string_view entry);

// A job's number, or an array element's: "12", "12_3".
bool IsJobId(absl::string_view text);

// Whether an image reference names its registry before the first slash.
bool StartsWithRegistry(absl::string_view image);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_SLURM_VALUES_H_
