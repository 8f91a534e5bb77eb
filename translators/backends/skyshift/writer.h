// From a Job to SkyShift's documents: its companions, then the job.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_WRITER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_WRITER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "jobglot/v1/job.pb.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"

namespace jobglot::skyshift {

absl::StatusOr<std::vector<v1::Document>> WriteJob(const v1::Job& job, const Limits& limits,
                                                   Report& report);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_WRITER_H_
