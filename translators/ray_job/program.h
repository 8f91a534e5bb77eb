// What the replicas run: each container's own command line, or one script from the launch layer.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_PROGRAM_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_PROGRAM_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/ray_job/work.h"

namespace jobglot::ray_job {

// Without the driver, the entrypoint is this and the quoted script.
inline constexpr absl::string_view kBashCall = "bash -c ";

struct Program {
  // For bash. Empty: each group is one container that needs only its variables and command line.
  std::string script;
  // With several groups, the script's arguments for each.
  std::vector<std::vector<std::string>> calls;
  // By group, the image that Ray enters, or empty.
  std::vector<std::string> images;
};

Program WriteProgram(const v1::Job& job, const Site& site, Report& report);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_PROGRAM_H_
