// Makes a pod more like the node that a batch script expects: /dev/shm is as large as the job's
// memory allows, and the variables of the namespace's Services stay out.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_POD_SETUP_H_
#define JOBGLOT_TRANSLATORS_EMULATION_POD_SETUP_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::emulation {

// Leaves alone what the group says itself.
void AddPodSetup(v1::TaskGroup& group);
void RemovePodSetup(v1::TaskGroup& group);

// For a first container that is to start behind /bin/sh, which may drop a variable such as "a.b".
void ReportVariablesThatShellDrops(const v1::Container& container, Report& report);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_POD_SETUP_H_
