// The Python programs that run a job's replicas: the driver, which starts them as Ray tasks, and
// the keeper, which runs one command and ends all its processes. Each travels in a variable of its
// own.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_DRIVER_PROGRAMS_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_DRIVER_PROGRAMS_H_

#include "absl/strings/string_view.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::ray_job {

inline constexpr absl::string_view kDriverVariable = "JOBGLOT_DRIVER";
inline constexpr absl::string_view kDriverBlock = "driver.py";

// The job's name, for a driver that gives each replica the host name of its pod.
inline constexpr absl::string_view kHostNameVariable = "JOBGLOT_HOST_NAME";

// Adds the driver and its keeper to env_vars: as they are written, or compressed to leave room.
void AddHelpers(bool compress, document::Node& env_vars);

// Whether this entry of env_vars is an unedited helper, of this or another release.
bool IsHelper(const document::Node& variable);

// Whether env_vars has the driver, and no helper in it is edited.
bool HasUneditedDriver(const document::Node& env_vars);

// For a job that was not read back from its driver: warns if env_vars has a marked one.
void ReportUnreadDriver(const document::Node& env_vars, const Place& place, Report& report);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_DRIVER_PROGRAMS_H_
