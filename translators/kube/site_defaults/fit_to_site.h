// Fits a workload to the cluster that a profile describes, and takes that cluster's names out of
// one that is read. The profile may be null. `driven` says that a RayJob's head only runs the
// driver.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_FIT_TO_SITE_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_FIT_TO_SITE_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::site_defaults {

// `workload` is finished, with the job's native_configs in it. Reports `interruptible`, `data` and
// `gpu_models` where the profile has nothing for them.
void ApplyProfile(const v1::Job& job, const Profile* profile, document::Node& workload,
                  Report& report, bool driven = false);

// A writer's first step. Returns the job with the profile's defaults in the pods of its companions,
// and with the node labels of the Kueue flavors that it asks for. Nothing if it needs neither.
std::optional<v1::Job> PlaceAtSite(const v1::Job& job, const Context& context, Report& report);

// A writer's last step. Reports whether the cluster's version runs the finished workload, and
// whether Kueue would admit it. `service` is the workload's own Service, if it has one.
void CheckAtSite(const v1::Job& job, const document::Node& workload, const Context& context,
                 Report& report, const document::Node& service = {});

// Finds the node selectors, tolerations and resource names that stand for `interruptible` and
// `gpu_models` at a site, so that the job gets those fields in their place.
class SiteTerms {
 public:
  // Removes them from `workload`, whose types have been checked.
  SiteTerms(const Profile* profile, document::Node& workload, bool driven = false);

  // Sets the fields in `job`, which was read from the rest of the workload.
  void AddTo(v1::Job& job) const;

 private:
  bool interruptible_ = false;
  std::vector<std::pair<int, std::vector<std::string>>> models_by_group_;
};

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_FIT_TO_SITE_H_
