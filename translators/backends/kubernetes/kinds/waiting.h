// Tells a worker that only waits for others from one that has work of its own.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_WAITING_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_WAITING_H_

#include "jobglot/v1/job.pb.h"

namespace jobglot::kubernetes {

// Whether the container's command does no more than sleep or serve ssh, so that stopping it loses
// nothing. False if the image's entrypoint runs, since that may do anything.
bool OnlyWaits(const v1::Container& container);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_WAITING_H_
