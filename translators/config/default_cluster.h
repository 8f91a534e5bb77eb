// Builds the default cluster from the cluster descriptions that no profile's cluster_files name.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_DEFAULT_CLUSTER_H_
#define JOBGLOT_TRANSLATORS_CONFIG_DEFAULT_CLUSTER_H_

#include <memory>
#include <vector>

#include "translators/config/choose_versions.h"

namespace jobglot::config {

// Gives the default cluster, or null if nothing describes it, and flags the files that disagree
// about any cluster. `served` are the served records of `next`, in order of precedence.
std::shared_ptr<const Cluster> BuildDefaultCluster(const std::vector<SourceRecord*>& served,
                                                   const Selection& before, const LoadCache& known,
                                                   Selection& next);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_DEFAULT_CLUSTER_H_
