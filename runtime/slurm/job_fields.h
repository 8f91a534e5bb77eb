// What scontrol, squeue and sinfo can say about the job and its nodes.
#ifndef JOBGLOT_RUNTIME_SLURM_JOB_FIELDS_H_
#define JOBGLOT_RUNTIME_SLURM_JOB_FIELDS_H_

#include <string>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/job/state.h"

namespace jobglot::run::slurm {

// The script's variables, and the fields that no variable holds under names such as "TimeLeft".
// With `brief`, times are as squeue writes them.
Environment JobFields(const JobState& job, bool brief);

// Replaces each {NAME} with that field, or with "(null)" if there is none.
std::string FillFields(std::string_view text, const Environment& fields);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_JOB_FIELDS_H_
