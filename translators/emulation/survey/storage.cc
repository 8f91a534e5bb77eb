#include "translators/emulation/survey/storage.h"

#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/profile.h"

namespace jobglot::emulation {

bool OutlivesJob(const v1::Job& job, bool in_image, absl::string_view path) {
  const v1::TaskGroup& group = job.groups(0);
  const v1::Container& container = group.containers(0);
  const bool absolute = absl::StartsWith(path, "/");
  if (!absolute && !absl::StartsWith(container.working_directory(), "/")) return false;
  if (!in_image) return true;
  const std::string full =
      PlainPath(absolute ? path : absl::StrCat(container.working_directory(), "/", path)) + "/";
  const v1::Mount* nearest = nullptr;
  for (const v1::Mount& mount : container.mounts()) {
    if (absl::StartsWith(full, PlainPath(mount.path()) + "/") &&
        (nearest == nullptr || mount.path().size() > nearest->path().size())) {
      nearest = &mount;
    }
  }
  if (nearest == nullptr || nearest->read_only()) return false;
  return absl::c_any_of(group.volumes(), [&](const v1::Volume& volume) {
    return volume.name() == nearest->volume() &&
           (volume.has_host() || volume.has_native() ||
            (volume.has_claim() && !volume.claim().read_only()));
  });
}

}  // namespace jobglot::emulation
