// SkyShift's job file.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_

#include <memory>

#include "translators/core/backend.h"

namespace jobglot::skyshift {

std::shared_ptr<const Backend> NewBackend();

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_
