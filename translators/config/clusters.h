// Joins the files that describe one cluster.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_CLUSTERS_H_
#define JOBGLOT_TRANSLATORS_CONFIG_CLUSTERS_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "translators/config/version.h"

namespace jobglot::config {

struct Cluster {
  std::shared_ptr<const SettingsMap> settings;
  std::string digest;
  // What was joined, in order, and what joining found about each.
  std::vector<ClusterFile> files;
  std::vector<Findings> findings;
};

// By the contents that were joined, which each cluster keeps alive.
using Clusters = absl::flat_hash_map<std::vector<const Settings*>, std::shared_ptr<const Cluster>>;

std::vector<const Settings*> ContentsOf(absl::Span<const ClusterFile* const> files);

// Where two files disagree, the earlier counts.
std::shared_ptr<const Cluster> JoinFiles(absl::Span<const ClusterFile* const> files);

// A file's path in one spelling.
std::string NormalPath(const std::string& path);

// The path that `claim`, in the file `from`, stands for.
std::string ClaimedPath(const std::string& from, const std::string& claim);

// Whether a source that cannot be read seems to claim the file, going by its text alone.
bool SeemsToClaim(const Source& source, const std::string& file);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_CLUSTERS_H_
