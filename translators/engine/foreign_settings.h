// Reports what a job holds for other managers than its target.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_FOREIGN_SETTINGS_H_
#define JOBGLOT_TRANSLATORS_ENGINE_FOREIGN_SETTINGS_H_

#include "jobglot/v1/job.pb.h"
#include "translators/engine/catalog.h"

namespace jobglot {

// One diagnostic for each setting of native_configs, and each companion, that is not applied.
void ReportForeignSettings(const v1::Job& job, const BackendTraits& target, const Context& context,
                           const Catalog& catalog, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_FOREIGN_SETTINGS_H_
