// A request's `volumes`: entries of a profile's `paths` that hold for one call.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_REQUEST_VOLUMES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_REQUEST_VOLUMES_H_

#include <map>
#include <string>

#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/backend.h"

namespace jobglot {

// The claim for each folder.
using FolderClaims = std::map<std::string, std::string>;

FolderClaims CheckVolumes(const google::protobuf::RepeatedPtrField<v1::FolderClaim>& volumes,
                          Report& report);

// A copy of the profile, which may be null, with the claims among its `paths`.
Profile WithVolumes(const Profile* profile, const FolderClaims& claims);

// Mounts the claims that came from the request in every main container.
void MountRequestedClaims(v1::Job& job, const Profile& profile, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_REQUEST_VOLUMES_H_
