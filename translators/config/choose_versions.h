// Chooses the version of each source that is served.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_CHOOSE_VERSIONS_H_
#define JOBGLOT_TRANSLATORS_CONFIG_CHOOSE_VERSIONS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "translators/config/linker.h"
#include "translators/config/name_conflicts.h"
#include "translators/engine/catalog.h"

namespace jobglot::config {

// One source's newest version, and the version of it that is served.
struct SourceRecord {
  std::shared_ptr<const Version> latest;
  // The errors and warnings of the latest version.
  Findings findings;
  // Null if no version is served.
  std::shared_ptr<const Version> served;
  LoadedProfiles profiles;
  // Whether `served` is the latest, and is still good.
  bool current = false;
  Conflicts conflicts;
  // The value of Selection::updates when the source was first served.
  int64_t since = 0;
};

// What is served of all sources after one update.
struct Selection {
  std::shared_ptr<const Policy> policy;
  int64_t updates = 0;
  std::map<SourceKey, SourceRecord> records;
  NameOwners owners;
  // The files on disk that describe the default cluster.
  std::set<std::string> default_files;
  LoadCache cache;

  // It has no plugins; Configuration::MakeCatalog opens those of `plugins`.
  Catalog catalog;
  std::vector<PluginSpec> plugins;
  std::vector<v1::ConfigSource> statuses;
};

// Picks the version of each source to serve. Reuses the parse and load results in `before` and
// `prepared`. Does not fill in statuses.
Selection ChooseVersions(const Selection& before, const Sources& sources,
                         absl::Span<const Selection* const> prepared = {});

// A step of ChooseVersions, in default_cluster.cc. Joins the cluster descriptions that no profile's
// cluster_files name, or gives null if there are none, and flags the files that disagree about any
// cluster. `served` are the served records of `next`, in order of precedence.
std::shared_ptr<const Cluster> BuildDefaultCluster(const std::vector<SourceRecord*>& served,
                                                   const Selection& before, const LoadCache& known,
                                                   Selection& next);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_CHOOSE_VERSIONS_H_
