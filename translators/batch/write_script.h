// From a Job to a script with directives in its comments.
#ifndef JOBGLOT_TRANSLATORS_BATCH_WRITE_SCRIPT_H_
#define JOBGLOT_TRANSLATORS_BATCH_WRITE_SCRIPT_H_

#include <string>

#include "absl/status/statusor.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch {

absl::StatusOr<std::string> WriteScript(const Dialect& dialect, const Launcher& launcher,
                                        const v1::Job& job, const Context& context, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_WRITE_SCRIPT_H_
