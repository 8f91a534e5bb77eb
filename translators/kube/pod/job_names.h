// The places in Kubernetes' objects that hold a job's name, namespace, queue or labels, besides the
// job's own fields. Format, in core/backend.h, describes each function.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_JOB_NAMES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_JOB_NAMES_H_

#include <string>

#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot::pod {

std::string ObjectOf(const v1::Document& written);

// A pod's host is "JOB-RANK.SERVICE", or "JOB-GROUP-RANK.SERVICE" in a job of several groups.
bool IsHostList(absl::string_view hosts, absl::string_view job_name);

bool StatesNatively(const v1::Job& job, absl::string_view field);

// It also changes the native settings of other managers whose objects have Kubernetes' metadata.
void FollowOverrides(const v1::Overrides& overrides, const BackendTraits* source, v1::Job& job,
                     Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_JOB_NAMES_H_
