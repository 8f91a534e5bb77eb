// From qsub's options to a job's fields.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_PBS_READER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_PBS_READER_H_

#include "translators/batch/dialect.h"

namespace jobglot::batch::pbs {

// See Dialect::read.
void ReadOptions(const Reading& from);

}  // namespace jobglot::batch::pbs

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_PBS_READER_H_
