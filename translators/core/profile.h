// A site's description, checked when it was loaded and never changed after.
#ifndef JOBGLOT_TRANSLATORS_CORE_PROFILE_H_
#define JOBGLOT_TRANSLATORS_CORE_PROFILE_H_

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"

namespace jobglot {

// A backend's own section of a profile, in the form that the backend gave it.
class Settings {
 public:
  virtual ~Settings() = default;
};

struct Profile {
  std::string name;
  // Used only where the target needs an image and the job has none.
  std::string default_image;
  absl::flat_hash_map<std::string, std::shared_ptr<const Settings>> sections;
};

// The named section, or null if there is no profile or it has no such section.
template <typename T>
const T* SectionOf(const Profile* profile, absl::string_view name) {
  if (profile == nullptr) return nullptr;
  const auto found = profile->sections.find(name);
  return found == profile->sections.end() ? nullptr : dynamic_cast<const T*>(found->second.get());
}

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_PROFILE_H_
