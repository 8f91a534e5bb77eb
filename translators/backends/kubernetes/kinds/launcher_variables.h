// Which variables an MPI job's launcher and its workers must not get from each other. The launcher
// is the job's first group, and the workers are its second.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LAUNCHER_VARIABLES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LAUNCHER_VARIABLES_H_

#include <string>
#include <vector>

#include "jobglot/v1/job.pb.h"

namespace jobglot::kubernetes {

// Whether the launcher has this variable and the workers do not. PATH does not count, since the
// runtime adds to it and mpirun's daemons are found through it.
bool IsLaunchersOwn(const v1::EnvVar& variable, const v1::Job& job);

// The variables that only the workers have, and that the launcher's command may read.
std::vector<std::string> WorkersVariablesInLauncher(const v1::Job& job);

// Open MPI's ranks on mpirun's own node get all its variables. So the launcher cannot move into a
// worker if it has or exports one that is neither passed on nor the value of an option of mpirun's,
// or if what calls mpirun cannot be seen.
bool HasVariablesOfItsOwn(const v1::Job& job);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LAUNCHER_VARIABLES_H_
