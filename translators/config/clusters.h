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
  // The files in the order in which they were joined, and the findings about each.
  std::vector<ClusterFile> files;
  std::vector<Findings> findings;
};

// Keyed by the parsed contents of the files. Each cluster keeps its own key's pointers alive.
using Clusters = absl::flat_hash_map<std::vector<const Settings*>, std::shared_ptr<const Cluster>>;

std::vector<const Settings*> ContentsOf(absl::Span<const ClusterFile* const> files);

// Where two files disagree, the earlier counts.
std::shared_ptr<const Cluster> JoinFiles(absl::Span<const ClusterFile* const> files);

// The path without ".", ".." or a trailing slash, so that paths can be compared.
std::string NormalPath(const std::string& path);

// Resolves an entry of cluster_files against the folder of the file `from` that holds it.
std::string ResolvePath(const std::string& from, const std::string& path);

// Guesses by text search whether a source that does not load has `file` in its cluster_files.
bool SeemsToReference(const Source& source, const std::string& file);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_CLUSTERS_H_
