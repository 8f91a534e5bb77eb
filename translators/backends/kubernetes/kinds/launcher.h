// Runs an MPI job's launcher under the runtime, which takes the place of its workers' sshd.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LAUNCHER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LAUNCHER_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/backends/kubernetes/kinds/leave_operator.h"
#include "translators/core/report.h"

namespace jobglot::kubernetes {

// `given` has `mpi`. The job's first group is the launcher, and its second the workers.
void RunLauncherUnderRuntime(Expectations given, const NewHome& home, v1::Job& job, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LAUNCHER_H_
