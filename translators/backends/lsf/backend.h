// Scripts for the bsub of IBM Spectrum LSF, and of OpenLava and volclava.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_LSF_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_LSF_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::batch::lsf {

Backend NewBackend();

}  // namespace jobglot::batch::lsf

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_LSF_BACKEND_H_
