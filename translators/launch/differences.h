// Where a launch script cannot do quite what a pod does.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_DIFFERENCES_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_DIFFERENCES_H_

#include <cstdint>

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/launch/container_settings.h"

namespace jobglot::launch {

// The default time between SIGTERM and SIGKILL, on Kubernetes and on Slurm.
inline constexpr int64_t kUsualGraceSeconds = 30;

inline int64_t GraceOf(const v1::TaskGroup& group) {
  return group.has_termination_grace() ? group.termination_grace().seconds() : kUsualGraceSeconds;
}

// Whether a failure runs all groups again, rather than the replica that failed.
bool RetriesAllGroups(const v1::Job& job);

// Reports a termination grace period that the manager does not honour.
void ReportGrace(const v1::TaskGroup& group, int index, const Manager& manager, bool supervised,
                 Report& report);

// For a manager that signals every process of a job at once.
void ReportSidecarsStopEarly(const v1::TaskGroup& group, int index, Report& report);

// Reports what changes for the job's kind and retries, and calls ReportLayout.
void ReportDifferences(const v1::Job& job, Report& report);

// Reports what changes for ports, sidecars and auxiliary groups.
void ReportLayout(const v1::Job& job, Report& report);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_DIFFERENCES_H_
