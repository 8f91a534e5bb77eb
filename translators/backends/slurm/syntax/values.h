// The syntax of sbatch's values.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_VALUES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::slurm {

// The highest index that a cluster can be set to take.
inline constexpr int32_t kMaxArrayIndex = 4'000'000;

// A number that is not negative and fits sbatch's integers.
std::optional<int32_t> ParseCount(absl::string_view text);

// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, in seconds. Zero means no limit.
std::optional<int64_t> ParseSeconds(absl::string_view text);
std::string FormatMinutes(int64_t minutes);

// A whole number with K, M, G or T, in Slurm's megabytes of 2^20 bytes, rounded up.
std::optional<int64_t> ParseMegabytes(absl::string_view text);
std::string FormatMegabytes(int64_t megabytes);

// "4" or "2-8". A list of sizes such as "2,4,8" is not a range.
struct NodeRange {
  int32_t least = 0;
  std::optional<int32_t> most;
};
std::optional<NodeRange> ParseNodeRange(absl::string_view text);

// "1-9:2,12%3", with or without brackets. The ranges may share indices.
std::optional<v1::Array> ParseArray(absl::string_view text);

// "[TYPE:]COUNT" of the GPU options, or what follows the name in an entry of --gres.
struct TypedCount {
  absl::string_view type;
  std::optional<int32_t> count;
};
std::optional<TypedCount> ParseTypedCount(absl::string_view text);

// "gpu" for the entry "gpu:a100:2" of --gres.
absl::string_view GresNameOf(absl::string_view entry);

// Whether the text can stand for a feature, a generic resource or its type, and holds no operator.
bool IsPlainName(absl::string_view text);

// A job's number, or an array element's: "12", "12_3".
bool IsJobId(absl::string_view text);

// Empty if the text says more than that all of some jobs must reach some states.
std::vector<v1::Dependency> ParseDependencies(absl::string_view text);
// With `grouped`, neighbours with one condition share it: "afterok:1:2".
std::string FormatDependencies(const std::vector<v1::Dependency>& dependencies, bool grouped);

// Whether an image reference names its registry before the first slash.
bool StartsWithRegistry(absl::string_view image);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_VALUES_H_
