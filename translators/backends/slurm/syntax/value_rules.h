// The checks that sbatch makes of an option's value before it asks the cluster.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_VALUE_RULES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_VALUE_RULES_H_

#include "translators/batch/header/option_table.h"

namespace jobglot::batch::slurm::rule {

extern const ValueRule kArray;
extern const ValueRule kCount;
extern const ValueRule kDate;
extern const ValueRule kDistribution;
extern const ValueRule kDuration;
extern const ValueRule kExclusive;
extern const ValueRule kGpus;
extern const ValueRule kGresFlags;
extern const ValueRule kHint;
extern const ValueRule kMailType;
extern const ValueRule kNodes;
extern const ValueRule kNoKill;
extern const ValueRule kOpenMode;
extern const ValueRule kPositive;
extern const ValueRule kPriority;
extern const ValueRule kRequeue;
extern const ValueRule kSignal;
extern const ValueRule kSize;
extern const ValueRule kSwitches;
extern const ValueRule kYesOrNo;
extern const ValueRule kZeroOrOne;

}  // namespace jobglot::batch::slurm::rule

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_VALUE_RULES_H_
