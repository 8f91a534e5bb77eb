// The values of sbatch's options, where one of Jobglot's own files gives them.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_OPTION_TEXT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_OPTION_TEXT_H_

#include "translators/document/node.h"

namespace jobglot::slurm {

// `options` maps options' names to values. Makes a string of each value that YAML's types would
// change: `account: 0123` is not 83, and `qos: no` is not false. An option that can stand without a
// value keeps its boolean, and so do the words true and false.
void KeepOptionsAsWritten(document::Node& options);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_OPTION_TEXT_H_
