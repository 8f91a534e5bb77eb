// A batch manager can give a job whole nodes, and spread its tasks over as many as they need. A
// manager that only reserves amounts gets the amounts of such nodes instead.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_WHOLE_NODES_H_
#define JOBGLOT_TRANSLATORS_EMULATION_WHOLE_NODES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/limits.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::emulation {

// `profile` must state the size of a node.
void SizeWholeNodes(v1::Job& job, const Profile& profile, const Limits& limits, Report& report);

// Says what a job gets instead of the whole nodes that it still asks for.
void ReportUnsizedNodes(const v1::Job& job, Report& report);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_WHOLE_NODES_H_
