// A request to Ray's Jobs API.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_

#include <memory>

#include "translators/core/backend.h"

namespace jobglot::ray {

std::shared_ptr<const Backend> NewBackend();

}  // namespace jobglot::ray

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_
