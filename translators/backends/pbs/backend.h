// Scripts for the qsub of PBS Professional, OpenPBS and Torque.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_PBS_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_PBS_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::batch::pbs {

Backend NewBackend();

}  // namespace jobglot::batch::pbs

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_PBS_BACKEND_H_
