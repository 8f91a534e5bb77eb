// Tests a profile by translating sample jobs with it, since some mistakes show only then.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_PROBE_H_
#define JOBGLOT_TRANSLATORS_CONFIG_PROBE_H_

#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::config {

// Translates two ordinary jobs for each built-in manager that the profile is meant for, and
// reports at `place` why one is refused.
void Probe(const Profile& profile, const Place& place, Report& report);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_PROBE_H_
