// Decides which descriptions of clusters make up the default one.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_DEFAULT_CLUSTER_H_
#define JOBGLOT_TRANSLATORS_CONFIG_DEFAULT_CLUSTER_H_

#include <memory>
#include <vector>

#include "translators/config/choose_versions.h"

namespace jobglot::config {

// Gives the default cluster, or null if nothing describes it, and flags the files that disagree
// about any cluster. `served` are those of `next`, in order of precedence.
std::shared_ptr<const Cluster> ServeClusters(const std::vector<Standing*>& served,
                                             const Settled& before, const Memo& known,
                                             Settled& next);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_DEFAULT_CLUSTER_H_
