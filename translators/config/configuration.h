// What is served of many sources. It is the one validator: the daemon, its webhook and the command
// line all ask it.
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
#include "translators/config/policy.h"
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

struct Settled;

// Immutable, cheap to copy, and safe to use from many threads.
class Configuration {
 public:
  // With no sources.
  explicit Configuration(Policy policy = {});

  // What follows this one when `sources` are all that there are. A bad one keeps the version that
  // is served here. The work grows with what has changed; of two with one key, the first counts.
  Configuration With(const Sources& sources, absl::Span<const Configuration> prepared = {}) const;

  // Does the work that With would do for all of one team's sources. The result is only for passing
  // to it as `prepared`, which saves time and changes nothing.
  Configuration Prepare(Sources team) const;

  // Refuses a source that would be bad, or in a conflict that it is not in now. One that exists
  // already is only a warning, or another team could block this one's updates.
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

  // The file that serves each name. It keeps the name when another file claims it too.
  Holders FileHolders() const;

  // The same configuration, but its With takes these files for the ones that have served the names.
  Configuration WithFileHolders(Holders holders) const;

 private:
  explicit Configuration(std::shared_ptr<const Settled> settled) : settled_(std::move(settled)) {}

  std::shared_ptr<const Settled> settled_;
};

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_CONFIGURATION_H_
