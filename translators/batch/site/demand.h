// What one node must hold of a group's containers, in the terms of a single request.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_DEMAND_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_DEMAND_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::batch {

struct Demand {
  // Limits are folded in: memory is the cap, and the rest is what is reserved.
  v1::Resources resources;
  // The resources of the container that holds them, or of the first that has any.
  std::string field;
};

// Reports each amount that is folded into another. `title` names the manager in messages.
Demand DemandOf(const v1::Job& job, int group, absl::string_view title, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_DEMAND_H_
