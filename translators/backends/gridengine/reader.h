// From qsub's options to a job's fields.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_READER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_READER_H_

#include "translators/batch/dialect.h"

namespace jobglot::batch::gridengine {

// See Dialect::read.
void ReadOptions(const Reading& from);

}  // namespace jobglot::batch::gridengine

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_GRIDENGINE_READER_H_
