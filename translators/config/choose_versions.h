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

// Where one source stands.
struct Standing {
  std::shared_ptr<const Version> latest;
  // All that is wrong with that version.
  Findings findings;
  // Null if no version is served.
  std::shared_ptr<const Version> served;
  LoadedProfiles profiles;
  // Whether `served` is the latest, and is still good.
  bool current = false;
  Conflicts conflicts;
  // The update that first served it.
  int64_t since = 0;
};

struct Settled {
  std::shared_ptr<const Policy> policy;
  int64_t updates = 0;
  std::map<SourceKey, Standing> standings;
  Holders holders;
  // The files on disk that describe the default cluster.
  std::set<std::string> default_files;
  Memo memo;

  // Without its plugins.
  Catalog catalog;
  std::vector<PluginSpec> plugins;
  std::vector<v1::ConfigSource> statuses;
};

// All but the statuses. What `prepared` have read and loaded is not done again.
Settled Settle(const Settled& before, const Sources& sources,
               absl::Span<const Settled* const> prepared = {});

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_CHOOSE_VERSIONS_H_
