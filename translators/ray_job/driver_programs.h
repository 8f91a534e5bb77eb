// The programs that travel with a job to Ray's nodes, each in a variable of its own: the driver,
// which starts the replicas as Ray tasks; the keeper, which runs one command and ends all its
// processes; and jobglot-run, the runtime, which travels compressed and which the driver unpacks on
// each replica.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_DRIVER_PROGRAMS_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_DRIVER_PROGRAMS_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/ray_job/work.h"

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

// The job with its containers pointed at the unpacked runtime: on PATH or, in an image, at a mount.
v1::Job WithUnpackedRuntime(v1::Job job, const Site& site);

// Adds the runtime's variable to env_vars.
void AddRuntimeVariable(const v1::Job& job, const Profile* profile, document::Node& env_vars,
                        Report& report);

// Keeps in a job that is read back which processor the runtime in env_vars is for.
void KeepRuntimesArchitecture(const document::Node& env_vars, v1::Job& job);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_DRIVER_PROGRAMS_H_
