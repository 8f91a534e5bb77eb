// From bsub's options for slots, memory and GPUs to a job's resources.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_LSF_REQUIREMENTS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_LSF_REQUIREMENTS_H_

#include "translators/batch/dialect.h"

namespace jobglot::batch::lsf {

void ReadResources(const Reading& from);

}  // namespace jobglot::batch::lsf

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_LSF_REQUIREMENTS_H_
