#include "translators/engine/request_volumes.h"

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"

namespace jobglot {
namespace {

constexpr int kMostRequestVolumes = 100;
constexpr size_t kLongestVolumePath = 1024;

bool MountsClaimAt(const std::string& claim, const std::string& folder, const v1::TaskGroup& group,
                   const v1::Container& container) {
  return absl::c_any_of(container.mounts(), [&](const v1::Mount& mount) {
    return PlainPath(mount.path()) == folder &&
           absl::c_any_of(group.volumes(), [&](const v1::Volume& volume) {
             return volume.name() == mount.volume() && volume.claim().name() == claim;
           });
  });
}

}  // namespace

FolderClaims CheckVolumes(const google::protobuf::RepeatedPtrField<v1::FolderClaim>& volumes,
                          Report& report) {
  const auto too_long = [](auto& volume) { return volume.path().size() > kLongestVolumePath; };
  if (volumes.size() > kMostRequestVolumes || absl::c_any_of(volumes, too_long)) {
    report.AddAt(Code::kLimitExceeded, {"volumes"},
                 absl::StrCat("the limit is ", kMostRequestVolumes, " volumes, with paths of ",
                              kLongestVolumePath, " bytes"),
                 "list the site's folders under paths in a profile");
    return {};
  }
  FolderClaims claims;
  for (int i = 0; i < volumes.size(); ++i) {
    const Place place = {JoinPath("", "volumes", i)};
    const std::string& claim = volumes[i].claim();
    const auto& [folder, first] =
        *claims.emplace(CheckPathEntry(volumes[i].path(), claim, place, report), claim).first;
    if (first == claim) continue;
    report.AddAt(Code::kConflict, place,
                 absl::StrCat(Quoted(folder), " is in the claim ", Quoted(first), " already"),
                 "name one claim for each folder");
  }
  return claims;
}

Profile WithVolumes(const Profile* profile, const FolderClaims& claims) {
  Profile merged = profile == nullptr ? Profile() : *profile;
  for (const auto& [folder, claim] : claims) {
    merged.paths[folder] = claim;
    merged.requested_paths.push_back(folder);
  }
  return merged;
}

void MountRequestedClaims(v1::Job& job, const Profile& profile, Report& report) {
  for (const std::string& folder : profile.requested_paths) {
    const std::string& claim = profile.paths.at(folder);
    ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
      v1::TaskGroup& group = *job.mutable_groups(id.group);
      if (id.init || MountClaim(claim, folder, group, container) ||
          MountsClaimAt(claim, folder, group, container))
        return;
      report.Add(Code::kConflict, id.Field("mounts"),
                 absl::StrCat("the claim ", Quoted(claim), " cannot be mounted at ", Quoted(folder),
                              ", where this container has another volume"),
                 "remove that mount, or give the claim another folder");
    });
  }
}

}  // namespace jobglot
