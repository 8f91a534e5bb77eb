// Converts between a job's GPUs and models and a site's resource names and node labels. `section`
// may be null.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_GPUS_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_GPUS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/kube/site_defaults/section.h"
#include "translators/kube/site_defaults/workload.h"

namespace jobglot::site_defaults {

inline constexpr absl::string_view kPlainGpu = "nvidia.com/gpu";

// Returns whether any container had the resource `from`.
bool RenameResource(absl::string_view from, absl::string_view to, document::Node& spec);

// Reports each container's models that the profile, which may be null, has no node label for.
void ReportUnmappedModels(const v1::Job& job, const Profile* profile, const Section* section,
                          Report& report);

// Keeps the pod to nodes with a model that all the group's containers take.
void ApplyGpuModels(const v1::TaskGroup& group, const Profile& profile, const Section* section,
                    document::Node& spec, const Notes& notes);

// Removes what ApplyGpuModels adds, and gives the models.
std::vector<std::string> TakeGpuModels(const Profile& profile, const Section* section,
                                       document::Node& spec);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_GPUS_H_
