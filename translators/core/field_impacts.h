// What it does to a job when a target leaves out one of its fields.
#ifndef JOBGLOT_TRANSLATORS_CORE_FIELD_IMPACTS_H_
#define JOBGLOT_TRANSLATORS_CORE_FIELD_IMPACTS_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/diagnostic.pb.h"

namespace jobglot {

// `field` is a path such as "groups[0].containers[1].mounts[2]". This is the impact of a
// FIELD_DROPPED that states none, so that every backend and plugin judges a loss alike.
v1::Impact ImpactOfDropping(absl::string_view field);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_FIELD_IMPACTS_H_
