// Reads the records of jobs that the Jobs API gives.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_RAY_STATUS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_RAY_STATUS_H_

#include "translators/core/backend.h"

namespace jobglot::ray {

Statuses NewStatuses();

}  // namespace jobglot::ray

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_RAY_STATUS_H_
