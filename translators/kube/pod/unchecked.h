// Which native settings can make a manifest invalid although each has the right type.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_UNCHECKED_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_UNCHECKED_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::pod {

// The field of the first such fragment or companion for `manager`, or empty.
std::string UncheckedField(const v1::Job& job, absl::string_view manager);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_UNCHECKED_H_
