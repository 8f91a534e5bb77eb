// From a job's fields to bsub's options.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_LSF_WRITER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_LSF_WRITER_H_

#include "translators/batch/dialect.h"

namespace jobglot::batch::lsf {

// See Dialect::takes_array and Dialect::write.
bool TakesArray(const Writing& to);
void WriteOptions(Writing& to);

}  // namespace jobglot::batch::lsf

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_LSF_WRITER_H_
