// From a submit description to a Job.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_READER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_READER_H_

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch::htcondor {

// See Dialect::read. It gets only commands whose values are the same for all jobs.
void ReadCommands(const Reading& from);

absl::StatusOr<ParsedJob> ReadDescription(const Dialect& dialect, const Launcher& launcher,
                                          absl::string_view text, const Context& context,
                                          Report& report);

// What the writer gives a job from elsewhere that has a time limit. By itself, HTCondor 23.9 may
// let the job run on for many minutes, and then only holds it.
inline constexpr absl::string_view kRemoveWhenOutOfTime =
    "(JobStatus == 5 && HoldReasonCode == 47) || (JobStatus == 2 && JobCurrentStartExecutingDate "
    ">= "
    "JobCurrentStartDate && time() - JobCurrentStartExecutingDate > AllowedExecuteDuration)";

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_READER_H_
