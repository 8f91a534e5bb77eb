// Slurm's lists of hosts and of generic resources.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_LISTS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_LISTS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/batch/site/cluster.h"

namespace jobglot::batch::slurm {

// The names in "a[01-03,7],r[1-2]n[1-4]", sorted and each once. Nothing if the list is malformed or
// has more than `most` names.
std::optional<std::vector<std::string>> ExpandHosts(absl::string_view list, size_t most);

// "gpu:a100:4(S:0-1),nvme:2T", of a node or of a job. Nothing if it is malformed.
std::optional<std::vector<Gres>> ParseGresList(absl::string_view list);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_LISTS_H_
