// The part of CheckJob that concerns one group and its containers.
#ifndef JOBGLOT_TRANSLATORS_CORE_CHECK_GROUP_H_
#define JOBGLOT_TRANSLATORS_CORE_CHECK_GROUP_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"

namespace jobglot {

void CheckGroup(v1::Job& job, int index, const Limits& limits, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_CHECK_GROUP_H_
