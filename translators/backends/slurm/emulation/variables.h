// The SLURM_ variables whose values follow from the job's fields.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_VARIABLES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_VARIABLES_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::batch::slurm {

using Variables = std::vector<std::pair<std::string, std::string>>;

// What the script sees. As on Slurm, those without a group's number describe the first group.
// `as_asked` is the job before it was given the amounts of whole nodes, or null.
Variables VariablesOf(const v1::Job& job, const v1::Job* as_asked = nullptr);

// Whether this is one of Slurm's variables that is never set on another manager.
bool IsUnprovidedVariable(absl::string_view name);

// Whether the variable only says how large the job is. No value of the job's own replaces it.
bool IsSizeVariable(absl::string_view name);

// Adds those to the container's `env` that it does not set itself.
void AddVariables(const Variables& variables, v1::Container& container);

// Restores the fields that another manager has no place for, and that only these variables show.
void RestoreFields(const Variables& variables, v1::Job& job);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_VARIABLES_H_
