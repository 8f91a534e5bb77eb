// What it does to a job that another manager does not apply one of sbatch's options.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_UNAPPLIED_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_UNAPPLIED_OPTIONS_H_

#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot::batch::slurm {

NativeLoss LossOfOption(absl::string_view name, const Context& context);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_UNAPPLIED_OPTIONS_H_
