// The SLURM_ variables whose values follow from the job's fields.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_VARIABLES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_VARIABLES_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::slurm {

using Variables = std::vector<std::pair<std::string, std::string>>;

// What the script sees on a replica of `group`. As on Slurm, most describe the first group.
Variables VariablesOf(const v1::Job& job, int group);

// Whether this is one of Slurm's variables that neither these nor the prelude ever set.
bool IsUnprovidedVariable(absl::string_view name);

// Restores the fields that another manager has no place for, and that only these variables show.
void RestoreFields(const Variables& variables, v1::Job& job);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_VARIABLES_H_
