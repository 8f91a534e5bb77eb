// Submit descriptions for HTCondor's condor_submit.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::batch::htcondor {

Backend NewBackend();

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_BACKEND_H_
