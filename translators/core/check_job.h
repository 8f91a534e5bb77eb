// What must hold for a Job whichever manager it goes to.
#ifndef JOBGLOT_TRANSLATORS_CORE_CHECK_JOB_H_
#define JOBGLOT_TRANSLATORS_CORE_CHECK_JOB_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"

namespace jobglot {

// Reports every problem, and rounds fractions of a byte, millicore or second up. If it adds no
// error, a writer may rely on this:
// - there is a group, and each has a main container;
// - where there are several groups or containers, those with names have different ones;
// - amounts parse, are stated in one way each, do not pass their limit and do not overflow;
// - time limits are positive, and counts, indices and ports are in range;
// - no container has both a script and a command, and mounts name volumes that exist;
// - enums hold known values, and no text that reaches a program holds NUL.
void CheckJob(v1::Job& job, const Limits& limits, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_CHECK_JOB_H_
