// Finds the places where a job's own text names its pods. Such text is never rewritten, so it stops
// working when the pods get other names.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_POD_NAMES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_POD_NAMES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::pod {

// Whether the text starts with a number, or with what may become one.
bool StartsWithIndex(absl::string_view text);

// The containers and config maps in which `prefix`, such as "fit-worker-", is followed by a number
// or by something that computes one.
std::vector<std::string> FieldsThatNamePods(const v1::Job& job, absl::string_view prefix);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_POD_NAMES_H_
