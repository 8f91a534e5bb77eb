// From a dialect's directives to a Job, however its files state them.
#ifndef JOBGLOT_TRANSLATORS_BATCH_READ_DIRECTIVES_H_
#define JOBGLOT_TRANSLATORS_BATCH_READ_DIRECTIVES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// Gives the job its first group and container.
void StartJob(const Dialect& dialect, v1::Job& job);

// Lifts what fields can hold, and makes the rest native. Reads a generated body back.
void ReadDirectives(const Dialect& dialect, const Launcher& launcher, Directives directives,
                    bool lacks_interpreter, const Context& context, ParsedJob& parsed,
                    Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_READ_DIRECTIVES_H_
