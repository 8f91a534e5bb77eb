// The `ray` section of a profile, and what it does to a request.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_RAY_SITE_SETTINGS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_RAY_SITE_SETTINGS_H_

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "translators/core/profile.h"
#include "translators/document/cursor.h"
#include "translators/ray_job/work.h"

namespace jobglot::ray {

struct RaySettings : Settings {
  bool SetsVariable(absl::string_view name) const override;

  ray_job::Site site;
  // Defaults for each request. The job's own settings win over them.
  document::Node options;
  // The custom resources that an interruptible job asks for.
  std::map<std::string, std::string> interruptible;
};

// Reports every problem through the cursor.
std::shared_ptr<const RaySettings> LoadRaySettings(const document::Cursor& section);

// The profile's settings, or the defaults. `profile` may be null.
const RaySettings& SettingsOf(const Profile* profile);

// The job with the resources that stand for its GPU models and `interruptible` at the site, or
// nothing if there is no profile.
std::optional<v1::Job> WithSiteResources(const v1::Job& job, const Profile* profile,
                                         Report& report);

// The inverse of WithSiteResources, for a job that has just been read.
void TakeSiteResources(v1::Job& job, const Profile& profile, Report& report);

// Adds each of the profile's options that neither the request nor the job's native_configs set.
void AddSiteOptions(const v1::Job& job, const Profile& profile, document::Node& request,
                    Report& report);

}  // namespace jobglot::ray

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_RAY_SITE_SETTINGS_H_
