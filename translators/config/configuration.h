// Validates sources of configuration and decides what is served of each. The daemon, its webhook
// and the command line all use it, so they agree.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_CONFIGURATION_H_
#define JOBGLOT_TRANSLATORS_CONFIG_CONFIGURATION_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "jobglot/v1/config.pb.h"
#include "translators/config/name_conflicts.h"
#include "translators/config/plugin_spec.h"
#include "translators/config/source.h"
#include "translators/engine/catalog.h"

namespace jobglot::config {

// Gives the plugin for an entry of `backends`, without waiting for it.
using Connect = std::function<std::shared_ptr<const Plugin>(const PluginSpec& spec)>;

// The verdict on a source that is not stored yet.
struct Review {
  // Each in a line: "FILE: line 3: PATH: MESSAGE (HINT)". With no refusal, it may be stored.
  std::vector<std::string> refusals;
  std::vector<std::string> warnings;
};

struct Selection;

// Immutable, cheap to copy, and safe to use from many threads.
class Configuration {
 public:
  // With no sources.
  explicit Configuration(Policy policy = {});

  // The next configuration, given the complete list of sources. A bad source keeps the version
  // that is served now. Only changed sources are parsed. Of two with one key, the first counts.
  Configuration With(const Sources& sources, absl::Span<const Configuration> prepared = {}) const;

  // Does the work that With would do for all of one team's sources. The result is only for passing
  // to it as `prepared`, which saves time and changes nothing.
  Configuration Prepare(Sources team) const;

  // Refuses a source that would be bad, or would add a conflict. A conflict that exists already is
  // only a warning, or another team could block this one's updates.
  Review ReviewOf(const Source& proposed) const;

  // Without `connect`, it has no plugins.
  std::shared_ptr<const Catalog> MakeCatalog(const Connect& connect = nullptr) const;

  // A hash of all that is served.
  const std::string& revision() const;

  // For every source, sorted by kind and name.
  const std::vector<v1::ConfigSource>& statuses() const;

  // The version of each source that is served. A new Configuration that is given these first falls
  // back on them, as this one would.
  Sources served() const;

  // The file that owns each name. It keeps the name when another file defines it too.
  NameOwners FileOwners() const;

  // A copy whose With takes these files for the names' owners so far, as after a restart.
  Configuration WithFileOwners(NameOwners owners) const;

 private:
  explicit Configuration(std::shared_ptr<const Selection> selection)
      : selection_(std::move(selection)) {}

  std::shared_ptr<const Selection> selection_;
};

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_CONFIGURATION_H_
