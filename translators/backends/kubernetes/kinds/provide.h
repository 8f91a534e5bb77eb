// Gives a job's containers the variables and host files that their operator would have.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_PROVIDE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_PROVIDE_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/core/report.h"

namespace jobglot::kubernetes {

// `hosts` has the name of every pod, if those are known beforehand. Values are then written out.
// Otherwise a wrapper takes them from JOBGLOT_ALL_HOSTS, and it also does what a pod's rank
// decides.
void Provide(const Expectations& given, absl::Span<const Part> parts,
             absl::Span<const std::string> hosts, v1::Job& job, Report& report);

// Whether a wrapper can give the container this variable. It cannot run before an image's
// entrypoint, and runs too late for a $(NAME) reference.
bool WrapperCanSet(const v1::Container& container, absl::string_view name);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_PROVIDE_H_
