// Gives a job the name, namespace, queue and labels that the request asks for.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_OVERRIDES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_OVERRIDES_H_

#include <string>

#include "jobglot/v1/translation_service.pb.h"
#include "translators/engine/input.h"

namespace jobglot {

// Reports what is wrong with the overrides, whatever the job.
void CheckOverrides(const v1::Overrides& overrides, Report& report);

// For overrides that have passed that check.
void ApplyOverrides(const v1::Overrides& overrides, const Registry& backends, Input& input,
                    Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_OVERRIDES_H_
