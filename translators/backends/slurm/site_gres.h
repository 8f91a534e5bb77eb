// A job's other resources, such as amd.com/gpu, as a site's generic resources, and back.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_GRES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_GRES_H_

#include <cstdint>
#include <map>
#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/demand.h"
#include "translators/core/profile.h"

namespace jobglot::slurm {

// How much a node must have of each "NAME" or "NAME:TYPE".
using GresCounts = std::map<std::string, int64_t>;

// For the `other` of a group's demand. Reports each resource that has no name on Slurm. `profile`
// may be null.
GresCounts GresFor(const v1::Job& job, int group, const Demand& demand, const Profile* profile,
                   Report& report);

// The reverse, for a group that has just been read. `gpu_type` is the one that its directives name.
void RecognizeGres(v1::Job& job, int group, const std::string& gpu_type, const Profile& profile,
                   Report& report);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_GRES_H_
