// What SkyShift gives a job without being asked, for a job that runs elsewhere.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_EMULATION_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_EMULATION_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::skyshift {

void PackEnvironment(v1::Job& job, Report& report);
bool UnpackEnvironment(v1::Job& job);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_EMULATION_H_
