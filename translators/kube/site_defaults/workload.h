// Finds the pods in a workload of any kind, orders its keys, and reports the defaults that it gets.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_WORKLOAD_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_WORKLOAD_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::site_defaults {

inline constexpr int kNoGroup = -1;

struct PodSlot {
  // A pod template, or a Pod. It has a spec with at least one container.
  document::Node* pod;
  // kNoGroup for a pod that only helps the job to run.
  int group;
};

// `driven` says that a RayJob's head only runs the driver, and so is none of the job's groups.
std::vector<PodSlot> PodsOf(document::Node& workload, bool driven);

// Gives all keys one order, which does not depend on whether a value came from a profile, a field
// or native_configs. That is what makes a second translation give the same bytes.
void PutKeysInOrder(document::Node& workload);

// Says what a profile has added to one part of the job.
class Notes {
 public:
  Notes(const Profile& profile, std::string field, Report& report)
      : profile_(profile), field_(std::move(field)), report_(report) {}

  // `key` is the profile's, and `what` never holds a variable's value.
  void Added(absl::string_view key, absl::string_view what) const;

  const std::string& field() const { return field_; }
  Report& report() const { return report_; }

 private:
  const Profile& profile_;
  std::string field_;
  Report& report_;
};

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_WORKLOAD_H_
