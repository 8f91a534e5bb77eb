// The neutral file: a Job's JSON mapping, written as YAML.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_JOBGLOT_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_JOBGLOT_BACKEND_H_

#include <memory>

#include "translators/core/backend.h"

namespace jobglot::neutral {

std::shared_ptr<const Backend> NewBackend();

}  // namespace jobglot::neutral

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_JOBGLOT_BACKEND_H_
