#include "translators/batch/site/gpu_models.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch {

void RecognizeGpuModel(v1::TaskGroup& group, int index, const Profile& profile, Report& report) {
  const v1::Resources& stated = group.containers(0).resources();
  for (const GpuModelNames& names : profile.gpu_models) {
    const bool by_type = stated.gpu_models_size() == 1 && stated.gpu_models(0) == names.type;
    const bool by_feature = absl::c_linear_search(group.placement().features(), names.feature);
    if (!by_type && !(by_feature && stated.gpu_models().empty())) continue;
    v1::Resources& resources = *group.mutable_containers(0)->mutable_resources();
    resources.clear_gpu_models();
    resources.add_gpu_models(names.model);
    if (by_feature) {
      auto& features = *group.mutable_placement()->mutable_features();
      features.erase(std::remove(features.begin(), features.end(), names.feature), features.end());
    }
    report.Add(Code::kRenamed, ContainerId{index}.Field("resources.gpu_models"),
               absl::StrCat("the GPU model is ", Quoted(names.model), ByProfile(profile)));
    return;
  }
}

}  // namespace jobglot::batch
