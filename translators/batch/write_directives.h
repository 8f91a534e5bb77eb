// From a Job to a dialect's directives and body, however its files state them.
#ifndef JOBGLOT_TRANSLATORS_BATCH_WRITE_DIRECTIVES_H_
#define JOBGLOT_TRANSLATORS_BATCH_WRITE_DIRECTIVES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/batch/body/launch_script.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch {

struct Written {
  Directives directives;
  // Empty if the directives say what to run.
  Body body;
};

// The job's variables and logs may be in either. `with_body` is false for a job whose program the
// dialect states itself.
Written WriteDirectives(const Dialect& dialect, const Launcher& launcher, const v1::Job& job,
                        bool with_body, const Context& context, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_WRITE_DIRECTIVES_H_
