// Reads and writes a CronJob's schedule, time zone and concurrency policy.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SCHEDULE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SCHEDULE_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

void ReadSchedule(const document::Cursor& spec, v1::Schedule& schedule);

// The start of a CronJob's spec.
document::Node WriteSchedule(const v1::Schedule& schedule, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_SCHEDULE_H_
