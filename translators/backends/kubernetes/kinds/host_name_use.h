// Signs that a program takes its role or its index from its pod's name.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_HOST_NAME_USE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_HOST_NAME_USE_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::kubernetes {

// Whether a statement of this shell or Python text reads the name, and cuts it at a dash or looks
// for a role in it. Other uses are too common in a long script to count.
bool CutsHostName(absl::string_view text);

// Whether the container does that, or has a statement that both reads the name and filters or tests
// something, or reads the name and cuts any value at a dash.
bool ParsesHostName(const v1::Container& container);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_HOST_NAME_USE_H_
