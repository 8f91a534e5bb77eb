// Carries a job's run-time environment to another manager, and back.
//
// Every writer can give a container the neutral facts. The backend that a job was written for
// builds its own variables and commands from them, so there is one piece for each manager rather
// than one for each pair.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_RUN_TIME_ENVIRONMENT_H_
#define JOBGLOT_TRANSLATORS_ENGINE_RUN_TIME_ENVIRONMENT_H_

#include "jobglot/v1/job.pb.h"
#include "translators/engine/catalog.h"

namespace jobglot {

// Before `target` writes the job.
void PackEnvironment(v1::Job& job, const Backend& target, const Catalog& catalog,
                     const Context& context, Report& report);

// After `source` has read the job: undoes PackEnvironment, if the file came from it.
void UnpackEnvironment(v1::Job& job, const Backend& source, const Registry& backends,
                       Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_RUN_TIME_ENVIRONMENT_H_
