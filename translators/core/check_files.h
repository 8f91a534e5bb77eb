// The checks on a job's submit folder, and on the files that travel into it.
#ifndef JOBGLOT_TRANSLATORS_CORE_CHECK_FILES_H_
#define JOBGLOT_TRANSLATORS_CORE_CHECK_FILES_H_

#include <cstddef>

#include "jobglot/v1/job.pb.h"
#include "translators/core/checker.h"

namespace jobglot {

inline constexpr int kMostIncludedFiles = 100;
// Of all files together, with their paths. `kubectl apply` takes objects of up to 256 KiB, and in a
// ConfigMap four characters stand for three bytes.
inline constexpr size_t kMostIncludedBytes = size_t{128} << 10;

// What counts towards that limit.
size_t IncludedBytes(const v1::Job& job);

void CheckSubmitFolder(const v1::Job& job, const Checker& check);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_CHECK_FILES_H_
