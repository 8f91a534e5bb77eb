// Translates a time limit that comes with retries. KubeRay never retries an attempt that has run
// out of time, while other managers do.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_TIMEOUTS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_TIMEOUTS_H_

#include <cstdint>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"

namespace jobglot::kuberay {

// For a job from elsewhere: makes a timeout a failure of the program, which KubeRay retries.
void RetryTimeouts(v1::Job& job, Report& report);

// For a RayJob that goes elsewhere: adds the exit rule that ends the job after a timeout. Returns
// the seconds that the head's wrapper must count in place of the manager, or zero.
int64_t MakeTimeoutFinal(v1::Job& job, const BackendTraits& target, Report& report);

// Undoes MakeTimeoutFinal, for a job whose head's wrapper has a limit of so many seconds.
void RestoreTimeLimit(int64_t seconds, v1::Job& job);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_TIMEOUTS_H_
