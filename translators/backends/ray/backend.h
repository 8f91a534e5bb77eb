// A request to Ray's Jobs API: the body of POST /api/jobs/.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::ray {

Backend NewBackend();

// Its Emulation, in emulation.cc: what a request's programs expect of Ray.
void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
NativeLoss LossOfNative(absl::string_view key, const Context& context);

}  // namespace jobglot::ray

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_RAY_BACKEND_H_
