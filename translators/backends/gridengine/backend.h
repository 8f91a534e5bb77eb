// Scripts for the qsub of Grid Engine: Sun's, Son of Grid Engine, and Univa's or Altair's.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::batch::gridengine {

Backend NewBackend();

}  // namespace jobglot::batch::gridengine

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_BACKEND_H_
