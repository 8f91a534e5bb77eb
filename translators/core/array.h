// The indices of a job array.
#ifndef JOBGLOT_TRANSLATORS_CORE_ARRAY_H_
#define JOBGLOT_TRANSLATORS_CORE_ARRAY_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot {

inline int64_t StepOf(const v1::IndexRange& range) { return range.has_step() ? range.step() : 1; }

int64_t SizeOf(const v1::IndexRange& range);
int64_t SizeOf(const v1::Array& array);

// Every index, in the order of the ranges.
std::vector<int32_t> IndicesOf(const v1::Array& array);

// Whether the indices are 0, 1, 2 and so on, so that an element's position is its index.
bool CountsFromZero(const v1::Array& array);

// "3-11:4,20". The cap is not a part of it.
std::string FormatIndices(const v1::Array& array);
absl::StatusOr<v1::Array> ParseIndices(absl::string_view text);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_ARRAY_H_
