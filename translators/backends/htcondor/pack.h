// Lets the jobs of a submit description run on another manager. A wrapper does what HTCondor would:
// it gives each job its own arguments, a scratch folder and its variables, and moves its files.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_PACK_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_PACK_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::batch::htcondor {

// See Emulation::pack.
void PackJobs(v1::Job& job, const BackendTraits& target, const Context& context, Report& report);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_PACK_H_
