#include "translators/core/profile.h"

#include <filesystem>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/names.h"
#include "translators/core/report.h"

namespace jobglot {

std::string ByProfile(const Profile& profile) { return ", by profile " + Quoted(profile.name); }

std::string ByPathEntry(const Profile& profile, absl::string_view folder) {
  return absl::c_linear_search(profile.requested_paths, folder) ? "" : ByProfile(profile);
}

std::string CheckPathEntry(absl::string_view folder, absl::string_view claim, const Place& place,
                           Report& report) {
  std::string key = PlainPath(folder);
  if (!absl::StartsWith(key, "/") || absl::StrContains(key, '\0')) {
    report.AddAt(Code::kInvalidValue, place,
                 absl::StrCat(Quoted(folder), " is not a folder below /"),
                 "give the folder's whole path, such as /scratch");
  } else if (!IsDnsSubdomain(claim)) {
    report.AddAt(Code::kInvalidValue, place,
                 absl::StrCat(Quoted(claim), " cannot be a claim's name"),
                 "use lower-case letters, digits and hyphens");
  }
  return key;
}

const GpuModelNames* FindGpuModel(const Profile* profile, absl::string_view model) {
  if (profile == nullptr) return nullptr;
  for (const GpuModelNames& names : profile->gpu_models) {
    if (absl::EqualsIgnoreCase(names.model, model)) return &names;
  }
  return nullptr;
}

std::string PlainPath(absl::string_view path) {
  const std::string plain = std::filesystem::path(std::string(path)).lexically_normal().string();
  return std::string(absl::StripSuffix(plain, "/"));
}

const std::pair<const std::string, std::string>* FindPathClaim(const Profile* profile,
                                                               absl::string_view path) {
  if (profile == nullptr || profile->paths.empty()) return nullptr;
  const std::string plain = PlainPath(path);
  for (path = plain; absl::StartsWith(path, "/"); path = path.substr(0, path.rfind('/'))) {
    const auto found = profile->paths.find(std::string(path));
    if (found != profile->paths.end()) return &*found;
  }
  return nullptr;
}

}  // namespace jobglot
