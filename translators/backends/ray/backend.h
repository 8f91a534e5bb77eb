// A request to Ray's Jobs API.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::ray {

Backend NewBackend();

}  // namespace jobglot::ray

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_
