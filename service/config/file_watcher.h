// Follows the files and folders of --config.
#ifndef JOBGLOT_SERVICE_CONFIG_FILE_WATCHER_H_
#define JOBGLOT_SERVICE_CONFIG_FILE_WATCHER_H_

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "service/config/feed.h"
#include "support/config_files.h"

namespace jobglot::service {

// It looks four times a second rather than ask to be told, because inotify misses changes on
// network file systems and behind links.
class FileWatcher {
 public:
  // Makes its first offer before it returns. `feed` must outlive it. A file that is gone stays in
  // the offers for `grace`, and so do the `cached` files of a path that is missing at the start.
  FileWatcher(std::vector<support::ConfigPath> paths, Feed& feed,
              std::chrono::milliseconds grace = {}, const config::Sources& cached = {});
  ~FileWatcher();

 private:
  // Nothing, for a file that is not there.
  using Sighting = std::optional<support::ConfigEntry>;

  struct Watched {
    Sighting read;
    Sighting last_seen;
    // How many looks in a row have found it other than it was read.
    int looks_changed = 0;
    // Whether it is read once more, since a write in the same tick of the clock leaves no mark.
    bool reread = false;
    std::shared_ptr<const config::Source> source;
    std::optional<std::chrono::steady_clock::time_point> gone_since;
  };

  void AwaitMissingPaths(const config::Sources& cached);
  void Look(bool first);
  // Whether the file is gone, but not yet for long enough to count.
  bool IsInGrace(const Sighting& now, Watched& watched) const;
  // Whether its source has changed.
  static bool Update(const std::string& path, const Sighting& now, bool at_once, Watched& watched);

  const std::vector<support::ConfigPath> paths_;
  Feed& feed_;
  const std::chrono::milliseconds grace_;
  std::map<std::string, Watched> files_;

  std::mutex mutex_;
  std::condition_variable stop_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_FILE_WATCHER_H_
