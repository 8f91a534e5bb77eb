// From bsub's options to a job's fields.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_LSF_READER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_LSF_READER_H_

#include "translators/batch/dialect.h"

namespace jobglot::batch::lsf {

// See Dialect::read.
void ReadOptions(const Reading& from);

}  // namespace jobglot::batch::lsf

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_LSF_READER_H_
