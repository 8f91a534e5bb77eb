// What it does to a job that another manager does not apply one of sbatch's options.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_UNAPPLIED_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_UNAPPLIED_OPTIONS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot::slurm {

// `image_is_given`: the request names an image, which then stands in for the option's container.
NativeLoss LossOfOption(absl::string_view name, bool image_is_given);

// What to do about it; empty if nothing special.
std::string HintForOption(absl::string_view name);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_UNAPPLIED_OPTIONS_H_
