// What a request's programs expect of Ray, for when they run on another manager.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_RAY_EMULATION_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_RAY_EMULATION_H_

#include "translators/core/backend.h"

namespace jobglot::ray {

// See Emulation, in core/backend.h.
void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
NativeLoss LossOfNative(absl::string_view key, const Context& context);

}  // namespace jobglot::ray

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_RAY_EMULATION_H_
