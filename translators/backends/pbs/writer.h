// From a job's fields to qsub's options.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_PBS_WRITER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_PBS_WRITER_H_

#include "translators/batch/dialect.h"

namespace jobglot::batch::pbs {

// See Dialect::takes_array and Dialect::write.
bool TakesArray(const Writing& to);
void WriteOptions(Writing& to);

}  // namespace jobglot::batch::pbs

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_PBS_WRITER_H_
