// Tests a profile by translating sample jobs with it, since some mistakes show only then.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_PROBE_H_
#define JOBGLOT_TRANSLATORS_CONFIG_PROBE_H_

#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/engine/catalog.h"

namespace jobglot::config {

// Translates two ordinary jobs for each backend of `catalog` that the profile is meant for, and
// reports at `place` why one is refused.
void Probe(const Profile& profile, const Catalog& catalog, const Place& place, Report& report);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_PROBE_H_
