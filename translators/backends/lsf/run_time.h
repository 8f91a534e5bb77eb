// What LSF gives a script when it runs.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_LSF_RUN_TIME_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_LSF_RUN_TIME_H_

#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/report.h"

namespace jobglot::batch::lsf {

// See Environment::prepare.
RunTime PrepareRunTime(v1::Job& job, const Directives& natives, Report& report);

}  // namespace jobglot::batch::lsf

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_LSF_RUN_TIME_H_
