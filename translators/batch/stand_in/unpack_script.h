// Finds the script again in a job that PackScript has prepared for another manager.
#ifndef JOBGLOT_TRANSLATORS_BATCH_STAND_IN_UNPACK_SCRIPT_H_
#define JOBGLOT_TRANSLATORS_BATCH_STAND_IN_UNPACK_SCRIPT_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// See Emulation::unpack.
bool UnpackScript(absl::string_view manager, const Environment& environment, v1::Job& job,
                  Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_STAND_IN_UNPACK_SCRIPT_H_
