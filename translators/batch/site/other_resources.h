// A job's other resources, such as amd.com/gpu, under a site's names.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_OTHER_RESOURCES_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_OTHER_RESOURCES_H_

#include <cstdint>
#include <map>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/site/demand.h"
#include "translators/batch/site/section.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// How much a node must have of each "NAME" or "NAME:TYPE".
using GresCounts = std::map<std::string, int64_t>;

// The manager that a job goes to, and what is known of its site.
struct Destination {
  // "slurm" and "Slurm".
  absl::string_view manager;
  absl::string_view title;
  // May be null.
  const Profile* profile = nullptr;
  const Site& site;
};

// For the `other` of a group's demand. Reports each resource that has no name at the site.
// `may_have_any`: the job's native options ask for such resources too.
GresCounts GresFor(const v1::Job& job, int group, const Demand& demand, const Destination& to,
                   bool may_have_any, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_OTHER_RESOURCES_H_
