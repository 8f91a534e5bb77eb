// Reads what `condor_q` and `condor_history` print with -json or -long, alone or one after the
// other.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_STATUS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_STATUS_H_

#include "translators/core/backend.h"

namespace jobglot::batch::htcondor {

Statuses NewStatuses();

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_STATUS_H_
