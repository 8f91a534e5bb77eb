// Validates each team's changes separately, so that a slow validation delays no other team.
#ifndef JOBGLOT_SERVICE_CONFIG_TEAM_QUEUE_H_
#define JOBGLOT_SERVICE_CONFIG_TEAM_QUEUE_H_

#include <future>
#include <map>
#include <string>
#include <vector>

#include "service/config/cache.h"
#include "translators/config/configuration.h"

namespace jobglot::service {

// A team is a namespace, or one file of --team-config. For use by one thread.
class TeamQueue {
 public:
  struct Progress {
    // Whether accepted() has changed.
    bool changed = false;
    // Whether accepted() now holds all that was offered.
    bool complete = false;
    // The results of the finished validations, which Configuration::With reuses.
    std::vector<config::Configuration> prepared;
  };

  // Each team's `cached` sources are accepted before any that are offered, which may be bad.
  explicit TeamQueue(const SourcesByOrigin& cached);

  // Accepts the operator's changes at once, and each team's once they are validated. A slow
  // validation goes on in the background, and a later call accepts its sources. `served` must have
  // been built from accepted().
  Progress Advance(const SourcesByOrigin& offered, const config::Configuration& served);

  SourcesByOrigin accepted() const;

  // Whether some team's cached sources are yet to be accepted.
  bool restoring() const { return !cached_.empty(); }

 private:
  using SourcesByTeam = std::map<std::string, SourcesByOrigin>;

  struct Validation {
    SourcesByOrigin sources;
    std::future<config::Configuration> result;
  };

  static SourcesByTeam ByTeam(const SourcesByOrigin& all);
  void Validate(const std::string& team, const SourcesByOrigin& sources,
                const config::Configuration& served, Progress& progress);
  void AcceptFinished(Progress& progress);

  SourcesByTeam cached_;
  SourcesByTeam accepted_;
  std::map<std::string, Validation> running_;
  // Whether the last Advance put off the teams' changes, to serve the operator's first.
  bool deferred_ = false;
};

config::Sources Flattened(const SourcesByOrigin& sources);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_TEAM_QUEUE_H_
