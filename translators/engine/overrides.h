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
void ApplyOverrides(const v1::Overrides& overrides, const Limits& limits, Input& input,
                    Report& report);

// Also moves the objects that travel with the job, since it finds them only in its own namespace.
void MoveToNamespace(const std::string& name_space, v1::Job& job);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_OVERRIDES_H_
