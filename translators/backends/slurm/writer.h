// From a Job to a batch script.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_WRITER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_WRITER_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// The body, with the job's directives after its first line.
absl::StatusOr<std::string> WriteBatchScript(const v1::Job& job, absl::string_view body,
                                             const Context& context, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_WRITER_H_
