// Gives containers the image that they lack, and moves images between sites.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_IMAGES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_IMAGES_H_

#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/registry.h"

namespace jobglot {

// Whether the job's image comes from something that it only names, such as a TrainJob's runtime.
bool HasImageElsewhere(const v1::Job& job, const Backend& manager);
// The same on any of the managers, for a job that goes to none of them yet.
bool HasImageElsewhere(const v1::Job& job, const Registry& managers);

// Uses the request's `image` or the profile's, and refuses a container that then cannot run.
// Every image then gets the name that it has at the profile's site.
void SupplyImages(v1::Job& job, const std::string& image, const BackendTraits& target,
                  const Profile* profile, const Registry& managers, Report& report);

// Gives the images of the site that a job came from the names that they have everywhere.
void NameImagesCommonly(v1::Job& job, const Profile& source, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_IMAGES_H_
