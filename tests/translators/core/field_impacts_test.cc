#include "translators/core/field_impacts.h"

#include <utility>

#include "gtest/gtest.h"
#include "translators/core/report.h"

namespace jobglot {
namespace {

TEST(DroppedField, HasTheImpactOfWhatIsLost) {
  for (const auto& [field, impact] : {
           std::pair{"schedule", v1::IMPACT_RESULT},
           {"array", v1::IMPACT_RESULT},
           {"array.max_running", v1::IMPACT_HANDLING},
           {"groups[1]", v1::IMPACT_RESULT},
           {"groups[1].labels", v1::IMPACT_HANDLING},
           {"groups[0].init_containers[2]", v1::IMPACT_RESULT},
           {"groups[0].init_containers[2].mounts[0].read_only", v1::IMPACT_RESULT},
           {"groups[0].init_containers[2].startup_probe", v1::IMPACT_RESULT},
           {"groups[0].containers[0].startup_probe", v1::IMPACT_HANDLING},
           {"groups[0].containers[0].resources.gpus", v1::IMPACT_PREREQUISITE},
           {"groups[0].containers[0].resources.gpu_models", v1::IMPACT_HANDLING},
           {"groups[0].volumes[3].scratch.size_limit", v1::IMPACT_HANDLING},
       }) {
    Report report;
    report.Add(Code::kFieldDropped, field, "");
    EXPECT_EQ(report.diagnostics().front().impact(), impact) << field;
  }
}

}  // namespace
}  // namespace jobglot
