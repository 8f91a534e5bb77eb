// The maps of a profile that mean the same for every manager.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_SITE_NAMES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_SITE_NAMES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/registry.h"

namespace jobglot {

// As Format::states_natively, for any of the managers.
bool IsStatedNatively(const v1::Job& job, absl::string_view field, const Registry& backends);

// Gives the job the name, namespace, queue and labels that are set in `names`, and lets each
// backend update its native settings to match. `source` has read the job, and may be null.
void SetNames(const v1::Overrides& names, const Backend* source, const Registry& backends,
              v1::Job& job, Report& report);

// Translates the job's queues into the site's names, or out of them.
void RenameQueues(v1::Job& job, const Profile& profile, bool to_site, Report& report);

// Warns if the profile has sections, and all of them are for other managers.
void CheckProfileSuits(const Profile& profile, const Backend& target, Report& report);

// Replaces the names of the site that a job came from with those that jobs use everywhere.
void LeaveSite(v1::Job& job, const Profile& source, Report& report);

// The reverse, for the site that it goes to. Either profile may be null.
void EnterSite(v1::Job& job, const Profile* source, const Context& destination,
               const BackendTraits& target, const Registry& backends, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_SITE_NAMES_H_
