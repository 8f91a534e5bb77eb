// What sbatch takes in one release of Slurm and not in another.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_RELEASES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_RELEASES_H_

#include <string>

#include "translators/batch/header/directives.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// A release is a number such as 2411 for 24.11. Zero means that it is not known, and takes all.
inline constexpr int kOldestRelease = 2011;

// Why the release does not take the directive, or empty if it does.
std::string WhyReleaseLacks(int release, const Directive& directive);

// Spells the options as the release does. Those that it lacks are left out, which is a refusal.
void FitToRelease(int release, Directives& component, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_RELEASES_H_
