// What the parts of one launch script share while it is written.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_SCRIPT_BUILDER_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_SCRIPT_BUILDER_H_

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/launch/site.h"

namespace jobglot::launch {

// In the message with which a script stops when the submitter's environment lacks a variable.
inline constexpr absl::string_view kExportAdvice = "export it before you submit, with ";

// What the names of the functions that pull images start with.
inline constexpr absl::string_view kPullFunction = "pull_image";

// Hands out shell names that differ from each other.
class NamePool {
 public:
  // `wanted` with "_" for each character that a shell name cannot hold, and a number if it is
  // taken.
  std::string Take(absl::string_view wanted);
  bool IsTaken(absl::string_view name) const { return uses_.contains(name); }

 private:
  absl::flat_hash_map<std::string, int> uses_;
};

// Something that the job needs and does not carry, so that the submitter must supply it.
struct Outside {
  // "secret", "config map" or "claim".
  absl::string_view kind;
  absl::string_view name;
  // Empty: all of it, as a folder.
  absl::string_view key;
  bool optional = false;
};

class Draft {
 public:
  Draft(const v1::Job& job, const Site& site, Report& report);

  const v1::Job& job() const { return job_; }
  const Site& site() const { return site_; }
  Report& report() const { return report_; }

  // Adds a marked block of shell functions, which must outlive the draft, unless it is there.
  void Use(absl::string_view functions);
  const std::vector<absl::string_view>& functions() const { return functions_; }

  // The name of a function that runs `command`, which pulls the image in "$1".
  const std::string& NamePuller(const std::string& command);
  const std::string& pullers() const { return pullers_; }

  // Adds a call of such a function, to be made before any replica starts, unless it is there.
  void Prefetch(const std::string& call);
  const std::string& prefetches() const { return prefetches_; }

  // The submitter's variable that supplies `outside`: `preferred` if that is given and free.
  // Reports it on `field`, and checks for it at the start of the script.
  std::string Ask(const Outside& outside, absl::string_view preferred, absl::string_view field);
  const std::string& checks() const { return checks_; }

  // Null if the config map does not travel with the job.
  const v1::ConfigMap* Open(absl::string_view config_map);
  // Notes that a value is copied into the script. False, with an error, if that grows too large.
  bool Copy(const v1::ConfigMap& config_map, absl::string_view key, size_t bytes);
  void ReportUnusedConfigMaps() const;

 private:
  struct Usage {
    int index = 0;
    bool opened = false;
    absl::flat_hash_set<std::string> keys;
  };

  const v1::Job& job_;
  const Site& site_;
  Report& report_;
  std::vector<absl::string_view> functions_;
  NamePool variables_;
  absl::flat_hash_map<std::string, std::string> asked_;
  absl::flat_hash_set<std::string> checked_;
  std::string checks_;
  NamePool puller_names_;
  absl::flat_hash_map<std::string, std::string> puller_of_;
  std::string pullers_;
  absl::flat_hash_set<std::string> prefetched_;
  std::string prefetches_;
  absl::flat_hash_map<absl::string_view, Usage> config_maps_;
};

// One container that is being written.
struct Subject {
  Draft& draft;
  const Manager& manager;
  const v1::Container& container;
  ContainerId id;
  // kNone for a container without an image, whatever the site has.
  Runtime runtime;
  bool has_gpus = false;
  // It gets the host name that the pod's setup has made.
  bool is_named = false;
  // It gets the /dev/shm that the pod's setup has made.
  bool shares_memory = false;

  bool in_apptainer() const {
    return runtime == Runtime::kApptainer || runtime == Runtime::kSingularity;
  }
  void Tell(Finding finding, absl::string_view field, std::string message,
            std::string hint = "") const {
    draft.report().Add(finding, id.Field(field), std::move(message), std::move(hint));
  }
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_SCRIPT_BUILDER_H_
