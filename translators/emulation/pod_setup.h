// Makes a pod more like the node that a batch script expects: /dev/shm is as large as the job's
// memory allows, and the variables of the namespace's Services stay out.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_POD_SETUP_H_
#define JOBGLOT_TRANSLATORS_EMULATION_POD_SETUP_H_

#include "jobglot/v1/job.pb.h"

namespace jobglot::emulation {

// Leaves alone what the group says itself.
void AddPodSetup(v1::TaskGroup& group);
void RemovePodSetup(v1::TaskGroup& group);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_POD_SETUP_H_
