// From a Job to a submit description.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_WRITER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_WRITER_H_

#include <string>

#include "absl/status/statusor.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch::htcondor {

// Whether commands can say all about the job, so that it needs no generated script.
bool NeedsNoScript(const v1::Job& job);

// See Dialect::write.
void WriteCommands(Writing& to);

absl::StatusOr<std::string> WriteDescription(const Dialect& dialect, const Launcher& launcher,
                                             const v1::Job& job, const Context& context,
                                             Report& report);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_WRITER_H_
