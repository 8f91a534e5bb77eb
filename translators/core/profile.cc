#include "translators/core/profile.h"

#include "absl/strings/match.h"
#include "translators/core/report.h"

namespace jobglot {

std::string ByProfile(const Profile& profile) { return ", by profile " + Quoted(profile.name); }

const GpuModelNames* FindGpuModel(const Profile* profile, absl::string_view model) {
  if (profile == nullptr) return nullptr;
  for (const GpuModelNames& names : profile->gpu_models) {
    if (absl::EqualsIgnoreCase(names.model, model)) return &names;
  }
  return nullptr;
}

const std::pair<const std::string, std::string>* FindPathClaim(const Profile* profile,
                                                               absl::string_view path) {
  if (profile == nullptr || profile->paths.empty()) return nullptr;
  for (; absl::StartsWith(path, "/"); path = path.substr(0, path.rfind('/'))) {
    const auto found = profile->paths.find(std::string(path));
    if (found != profile->paths.end()) return &*found;
  }
  return nullptr;
}

}  // namespace jobglot
