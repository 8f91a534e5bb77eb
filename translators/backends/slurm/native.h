// The entries of native_configs.slurm, which are sbatch options.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_NATIVE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_NATIVE_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/directives.h"
#include "translators/core/report.h"

namespace jobglot::slurm {

// Applies the entries of the job, then of the group, then of its containers. `components` holds the
// directives of each group.
void ApplyNativeOptions(const v1::Job& job, std::vector<Directives>& components, Report& report);

// What to do about an option when the job goes to another manager; empty if nothing special.
std::string HintForOption(absl::string_view name);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_NATIVE_H_
