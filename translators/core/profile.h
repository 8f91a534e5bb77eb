// A site's description, checked when it was loaded and never changed after.
#ifndef JOBGLOT_TRANSLATORS_CORE_PROFILE_H_
#define JOBGLOT_TRANSLATORS_CORE_PROFILE_H_

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/struct.pb.h"

namespace jobglot {

class Report;
struct Place;

// A backend's own part of the configuration, in the form that the backend gave it.
class Settings {
 public:
  virtual ~Settings() = default;

  // Whether every job that goes to the site is given this variable.
  virtual bool SetsVariable(absl::string_view /*name*/) const { return false; }
  // Whether it also gives them variables whose names only the cluster knows.
  virtual bool SetsUnknownVariables() const { return false; }
};

// A plugin's section of a profile, which only the plugin can check.
struct PluginSettings final : Settings {
  google::protobuf::Struct values;
};

// By backend.
using SettingsMap = absl::flat_hash_map<std::string, std::shared_ptr<const Settings>>;

// What a site calls one GPU model. Each manager uses the names that it has a place for.
struct GpuModelNames {
  // As a job says it. Case does not matter.
  std::string model;
  std::map<std::string, std::string> node_labels;
  // The device's type: a gres type, a Ray accelerator type, the value of a device label.
  std::string type;
  // A node feature, which Slurm calls a constraint.
  std::string feature;
};

// What one job can have of a node. Amounts that parse; empty where none is stated.
struct NodeSize {
  std::string cpu;
  std::string memory;
  std::string gpus;
};

// An image that stands in for a set of environment modules.
struct ModuleImage {
  // "gcc" stands for any version of it, "gcc/12" for that one.
  std::vector<std::string> modules;
  std::string image;
};

// Where a site gets the images whose names start in some way.
struct ImageRule {
  std::string from;
  std::string to;
};

struct Profile {
  std::string name;
  // Used only where the target needs an image and the job has none.
  std::string default_image;
  std::vector<ImageRule> images;
  // For jobs that name none.
  std::string default_namespace;
  std::string default_queue;
  std::vector<GpuModelNames> gpu_models;
  // The site's name for each queue that jobs name otherwise. No two share one.
  std::map<std::string, std::string> queues;
  // The claim that holds each absolute path, which has no final slash.
  std::map<std::string, std::string> paths;
  // The keys of `paths` that come from a request's `volumes`. The engine adds them to a copy of the
  // request's profile, or to a profile without a name.
  std::vector<std::string> requested_paths;
  std::vector<ModuleImage> modules;
  std::optional<NodeSize> node;
  // Findings that every call to this site accepts, as a request's `allow` lists them.
  std::vector<std::string> allow;
  // An image that holds the runtime. If there is one, pods copy the runtime from it.
  std::string runtime_image;
  // The nodes' processor, as Kubernetes names it: "amd64" or "arm64". Empty: amd64.
  std::string architecture;
  SettingsMap sections;
  // The cluster of the files that the profile claims; null if it is on the default cluster.
  std::shared_ptr<const SettingsMap> cluster;
};

// What loading a profile may use besides its text.
struct LoadOptions {
  // The value of one of the loader's own variables: empty if it is unset, nothing if the source may
  // not read it. If the function is null, none may be read.
  std::function<std::optional<std::string>(const std::string& name)> environment;
};

// Null if there is no map, or it has no such entry.
template <typename T>
const T* SettingsIn(const SettingsMap* map, absl::string_view backend) {
  if (map == nullptr) return nullptr;
  const auto found = map->find(backend);
  return found == map->end() ? nullptr : dynamic_cast<const T*>(found->second.get());
}

// Null if there is no profile, or it has no such section.
template <typename T>
const T* SectionOf(const Profile* profile, absl::string_view backend) {
  return profile == nullptr ? nullptr : SettingsIn<T>(&profile->sections, backend);
}

// Ends a diagnostic's message: `, by profile "NAME"`.
std::string ByProfile(const Profile& profile);

// The same for a key of `paths`, but empty if the request itself has given that key.
std::string ByPathEntry(const Profile& profile, absl::string_view folder);

// Reports what is wrong with an entry of `paths`, and returns its folder as a key.
std::string CheckPathEntry(absl::string_view folder, absl::string_view claim, const Place& place,
                           Report& report);

// Null if there is no profile, or it does not know the model.
const GpuModelNames* FindGpuModel(const Profile* profile, absl::string_view model);

// Without ".", "..", and repeated or final slashes.
std::string PlainPath(absl::string_view path);

// The entry of `paths` that holds `path` most closely, or null.
const std::pair<const std::string, std::string>* FindPathClaim(const Profile* profile,
                                                               absl::string_view path);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_PROFILE_H_
