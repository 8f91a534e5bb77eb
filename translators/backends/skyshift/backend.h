// SkyShift's job file.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::skyshift {

Backend NewBackend();

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_
