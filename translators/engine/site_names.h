// The maps of a profile that mean the same for every manager.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_SITE_NAMES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_SITE_NAMES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"

namespace jobglot {

// Only the queues: into the site's names, or out of them.
void RenameQueues(v1::Job& job, const Profile& profile, bool to_site, Report& report);

// Warns if the profile has sections, and all of them are for other managers.
void CheckProfileSuits(const Profile& profile, const BackendTraits& manager, Report& report);

// Replaces the names of the site that a job came from with those that jobs use everywhere.
void LeaveSite(v1::Job& job, const Profile& source, Report& report);

// The reverse, for the site that it goes to. Either profile may be null.
void EnterSite(v1::Job& job, const Profile* source, const Context& destination,
               const BackendTraits& manager, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_SITE_NAMES_H_
