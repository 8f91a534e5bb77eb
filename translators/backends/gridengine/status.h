// Reads what `qstat`, `qstat -xml`, `qstat -j` and `qacct -j` print, alone or one after the other.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_STATUS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_STATUS_H_

#include "translators/core/backend.h"

namespace jobglot::batch::gridengine {

Statuses NewStatuses();

}  // namespace jobglot::batch::gridengine

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_STATUS_H_
