// The values of options, as sbatch writes them. Profiles state times in this syntax, and other
// managers share its arrays and dependencies.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_VALUES_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::batch {

// The highest index that a cluster can be set to take.
inline constexpr int32_t kMaxArrayIndex = 4'000'000;

bool IsDigits(absl::string_view text);

// Removes a number from the start of `text`, after the spaces and the plus sign that strtol skips.
std::optional<int64_t> ConsumeLenientNumber(absl::string_view& text);

// A number that is not negative and fits sbatch's integers.
std::optional<int32_t> ParseCount(absl::string_view text);

// M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, in seconds. Zero means no limit.
std::optional<int64_t> ParseSeconds(absl::string_view text);
std::string FormatMinutes(int64_t minutes);

// A whole number with K, M, G or T, in Slurm's megabytes of 2^20 bytes, rounded up.
std::optional<int64_t> ParseMegabytes(absl::string_view text);
std::string FormatMegabytes(int64_t megabytes);

// "1-9:2,12%3", with or without brackets. The ranges may share indices.
std::optional<v1::Array> ParseArray(absl::string_view text);
// To a batch manager the indices are a set. Returns whether any was named twice.
bool RemoveRepeatedIndices(v1::Array& array);
int64_t HighestIndex(const v1::Array& array);

// Whether the text can stand for a feature, a generic resource or its type, and holds no operator.
bool IsPlainName(absl::string_view text);

// Empty if the text says more than that all of some jobs must reach some states.
std::vector<v1::Dependency> ParseDependencies(absl::string_view text,
                                              bool (*is_job_id)(absl::string_view));
// With `grouped`, neighbours with one condition share it: "afterok:1:2".
std::string FormatDependencies(const std::vector<v1::Dependency>& dependencies, bool grouped);

// Another job's ID as Slurm writes it, "12" or "12_3", for "12", "12[]" or "12[3]" with any server
// after them. Empty for any other text.
std::string PlainJobId(absl::string_view id);
// The inverse for an element. Other text stays as it is.
std::string BracketedJobId(const std::string& id);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_VALUES_H_
