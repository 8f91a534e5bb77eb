// The `partitions` in a batch manager's section of a profile.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_STATED_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_STATED_H_

#include "translators/batch/site/cluster.h"
#include "translators/document/cursor.h"

namespace jobglot::batch {

// Reports every problem through the cursor.
void LoadStatedPartitions(const document::Cursor& section, Cluster& cluster);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_STATED_H_
