// Fits an array into a cluster's MaxArraySize: its elements count from 0, and each runs some of the
// job's indices, one after the other.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LARGE_ARRAY_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LARGE_ARRAY_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

struct FittedArray {
  // With the array and the time limit that the directives state.
  v1::Job job;
  std::string body;
};

// Nothing if the job's array is to be written as it is.
std::optional<FittedArray> FitArray(const v1::Job& job, absl::string_view body,
                                    const Partitions& cluster, Report& report);

// The inverse, for a job whose directives have been read and whose script is the whole body.
// Nothing unless FitArray could have made it.
std::optional<v1::Job> WithOwnIndices(const v1::Job& job, const Limits& limits);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LARGE_ARRAY_H_
