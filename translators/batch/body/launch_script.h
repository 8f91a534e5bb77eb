// A body that starts containers: the launch layer's shell, and the launcher's calls around it.
#ifndef JOBGLOT_TRANSLATORS_BATCH_BODY_LAUNCH_SCRIPT_H_
#define JOBGLOT_TRANSLATORS_BATCH_BODY_LAUNCH_SCRIPT_H_

#include <string>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/batch/body/launcher.h"
#include "translators/core/report.h"
#include "translators/launch/container_settings.h"

namespace jobglot::batch {

struct Body {
  // Starts with the "#!" line. The directives go right after that.
  std::string text;
  // Whether it was generated, rather than being the job's own script.
  bool is_launch = false;
  // The variables that it needs from whoever submits it.
  std::vector<std::string> inputs;
};

Body WriteLaunch(const v1::Job& job, const Launcher& launcher,
                 const launch::ContainerSettings& site, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_BODY_LAUNCH_SCRIPT_H_
