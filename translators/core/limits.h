// Bounds on what one call may ask for.
#ifndef JOBGLOT_TRANSLATORS_CORE_LIMITS_H_
#define JOBGLOT_TRANSLATORS_CORE_LIMITS_H_

#include <cstdint>

#include "translators/core/report.h"

namespace jobglot {

struct Limits {
  int64_t document_bytes = int64_t{4} << 20;
  int nesting = 64;
  // Counted after aliases are expanded.
  int64_t nodes = 200'000;
  int64_t array_size = 4'000'001;  // The most that Slurm can be set to take.
  int64_t replicas = 100'000;
  // The requests of a BatchTranslate, and the targets of a Validate.
  int batch_size = 5'000;
  // The size of each call's OutputBudget.
  int64_t reply_bytes = int64_t{64} << 20;
  // In each list of a reply.
  int diagnostics = Report::kDefaultCapacity;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_LIMITS_H_
