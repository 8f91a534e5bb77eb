// Turns the sources that the file watcher and discovery offer into snapshots, on its own thread.
#ifndef JOBGLOT_SERVICE_CONFIG_RELOADER_H_
#define JOBGLOT_SERVICE_CONFIG_RELOADER_H_

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "service/config/cache.h"
#include "service/config/snapshot.h"
#include "service/config/team_queue.h"

namespace jobglot::service {

struct ReloadOptions {
  config::Policy policy;
  Limits limits;
  // Opens plugins. If it is null, none is served.
  config::Connect connect;
  // Empty: there is no cache.
  std::string cache_dir;
  // The kinds of source that will be offered. Cached sources of other kinds are dropped.
  std::set<v1::SourceKind> kinds = {v1::SOURCE_KIND_FILE};
};

// Safe to use from many threads.
class Reloader {
 public:
  // Serves the cached sources before it returns. `current` must outlive it.
  Reloader(ReloadOptions options, CurrentSnapshot& current);

  // Replaces all the sources of `origin`, such as "configmaps", and does not wait for the reload.
  // Until its first offer, an origin's sources are the cached ones. An unchanged source should keep
  // its pointer, which saves comparing it.
  void Offer(const std::string& origin, config::Sources sources);

  // Records the state of the watch on `resource`, which is also the origin of its objects.
  void Report(const std::string& resource, v1::WatchState state, absl::string_view reason);

  // Waits for the first Report on `resource`. At the deadline, its watch counts as disconnected.
  void AwaitFirstReport(const std::string& resource,
                        std::chrono::steady_clock::time_point deadline);

  // Waits until all that has been offered so far is served, but only a few seconds for teams.
  void Flush();

 private:
  struct Input {
    SourcesByOrigin sources;
    std::map<std::string, v1::ConfigWatch> watches;
    // False until the first offer, while `sources` are only the cached ones.
    bool has_offer = false;
  };

  void ReportLocked(const std::string& resource, v1::WatchState state, absl::string_view reason);
  void Run(const std::stop_token& stop);
  void Reload(const Input& input, absl::Span<const config::Configuration> prepared);
  void UpdateOwnersAtStart(const Input& input);
  void SaveCache();

  const ReloadOptions options_;
  CurrentSnapshot& current_;

  // Only the reloading thread uses the next four. `saved_` is what the cache file holds.
  Cache saved_;
  // The pause before the cache is written again. Zero unless the last write has failed.
  std::chrono::seconds save_retry_delay_{0};
  TeamQueue teams_;
  // At a start, teams are validated one by one, and the first must not win a contested name. So
  // until all are served, names go to the owners that the cache recorded.
  std::optional<config::NameOwners> owners_at_start_;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Input input_;
  // Counts of changes to `input_`: all of them, those whose operator's sources are served, and
  // those whose teams' sources are served too.
  int64_t offered_ = 0;
  int64_t operator_served_ = 0;
  int64_t served_ = 0;
  // Last, so that it is joined first.
  std::jthread thread_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_RELOADER_H_
