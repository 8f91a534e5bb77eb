// Turns what the feeds offer into snapshots, on a thread of its own.
#ifndef JOBGLOT_SERVICE_CONFIG_RELOADER_H_
#define JOBGLOT_SERVICE_CONFIG_RELOADER_H_

#include <condition_variable>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>

#include "service/config/cache.h"
#include "service/config/feed.h"
#include "service/config/snapshot.h"
#include "service/config/team_queue.h"

namespace jobglot::service {

struct ReloadOptions {
  config::Policy policy;
  Limits limits;
  // May be null.
  config::Connect connect;
  // Empty: there is no cache.
  std::string cache_dir;
  // The kinds of source that some feed will offer. The cache's others are forgotten.
  std::set<v1::SourceKind> kinds = {v1::SOURCE_KIND_FILE};
};

class Reloader final : public Feed {
 public:
  // Publishes the cache before it returns, as Flush would. `current` must outlive it.
  Reloader(ReloadOptions options, CurrentSnapshot& current);
  ~Reloader() override;

  void Offer(const std::string& origin, config::Sources sources) override;
  void Report(v1::ConfigWatch watch) override;

  // Waits until all that has been offered so far is served, but only a few seconds for teams.
  void Flush();

 private:
  struct Input {
    SourcesByOrigin sources;
    std::map<std::string, v1::ConfigWatch> watches;
    // Until a feed has made an offer, the sources are the cache's.
    bool fed = false;
  };

  void Run();
  void Reload(const SourcesByOrigin& sources, const Input& input,
              absl::Span<const config::Configuration> prepared);
  // For when all sources so far are served.
  void RecordHolders(const Input& input);
  void Save(const SourcesByOrigin& offered, const config::Configuration& configuration);

  const ReloadOptions options_;
  CurrentSnapshot& current_;
  // Only the reloading thread uses these. The first is what the cache holds.
  Cache saved_;
  TeamQueue teams_;
  // At a start, teams are accepted one by one, and being first must not win a name. So until all
  // are, names go by this record of who had them before.
  std::optional<config::Holders> holders_before_start_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Input input_;
  // How many changes have come in, how many are served but for teams' parts, and how many wholly.
  int64_t offered_ = 0;
  int64_t taken_ = 0;
  int64_t served_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_RELOADER_H_
