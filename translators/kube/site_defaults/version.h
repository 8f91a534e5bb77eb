// Works out the oldest release of Kubernetes that can run a workload, from the features that it
// uses.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_VERSION_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_VERSION_H_

#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::site_defaults {

// The N of a profile's version "1.N". Zero if the cursor is absent, or its value is reported.
int MinorVersionOf(const document::Cursor& value);

// If the profile, which may be null, states its cluster's version, refuses each feature that this
// lacks. Otherwise notes the version that is needed. `service` is the workload's own, if it has
// one.
void CheckVersion(const document::Node& workload, const Profile* profile, Report& report,
                  const document::Node& service);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_VERSION_H_
