// What PBS gives a script when it runs.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_PBS_RUN_TIME_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_PBS_RUN_TIME_H_

#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/report.h"

namespace jobglot::batch::pbs {

// See Environment::prepare.
RunTime PrepareRunTime(v1::Job& job, const Directives& natives, Report& report);

}  // namespace jobglot::batch::pbs

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_PBS_RUN_TIME_H_
