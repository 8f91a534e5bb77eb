#include "translators/batch/site/request.h"

#include <cstdint>

#include "translators/batch/site/cluster.h"
#include "translators/core/quantity.h"

namespace jobglot::batch {

int64_t Request::GpusPerNode() const {
  int64_t count = 0;
  for (const Gres& gres : gres_per_node) {
    if (gres.name == kGpuGres) count = SaturatingAdd(count, gres.count);
  }
  return count;
}

}  // namespace jobglot::batch
