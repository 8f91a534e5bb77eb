// Fits a batch script to a site: its names for GPU models, its spellings and its defaults.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_FIT_TO_SITE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_FIT_TO_SITE_H_

#include <optional>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// Turns what only the site would understand into fields. For a job that has just been read.
void LeaveSlurmSite(v1::Job& job, const Profile& profile, Report& report);

// The job with the site's GPU names and GPU option, or nothing if it needs no change.
std::optional<v1::Job> WithSiteGpus(const v1::Job& job, const Profile* profile, Report& report);

// Respells memory, and adds the defaults that no directive stands against. Goes before the native
// options, which then win. `profile` may be null.
void ApplySiteOptions(const v1::Job& job, const Profile* profile,
                      std::vector<Directives>& components, Report& report);

// Goes after them: drops a default time that contradicts the job's, and names the defaults left.
void SettleSiteOptions(const Profile* profile, std::vector<Directives>& components, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_FIT_TO_SITE_H_
