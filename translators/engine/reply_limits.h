// Keeps a reply within what its caller can take, however small the request that asks for it.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_REPLY_LIMITS_H_
#define JOBGLOT_TRANSLATORS_ENGINE_REPLY_LIMITS_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"

namespace jobglot {

// For the request's list `field`, each entry of which costs a translation.
void CheckBatchSize(int size, const char* field, const Limits& limits, Report& report);

// INVALID_ARGUMENT if the entries of that list have exhausted the budget.
absl::Status CheckBatchOutput(const OutputBudget& budget, const char* field);

// A file may nest deeper than a message: Protobuf reads 100 levels, and takes three for a mapping.
void CheckNestingForReply(const v1::Job& job, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_REPLY_LIMITS_H_
