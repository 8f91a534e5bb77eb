// Follows the files and folders of --config and --team-config. It polls four times a second,
// because inotify misses changes on network file systems and behind symbolic links.
#ifndef JOBGLOT_SERVICE_CONFIG_FILE_WATCHER_H_
#define JOBGLOT_SERVICE_CONFIG_FILE_WATCHER_H_

#include <chrono>
#include <thread>
#include <vector>

#include "service/config/reloader.h"
#include "support/config_files.h"

namespace jobglot::service {

// Offers the files to `reloader` before it returns, and then from the thread whenever they change.
// A file that is gone is still offered for `grace`, and so are the `cached` files of a path that is
// missing at the start.
std::jthread WatchFiles(std::vector<support::ConfigPath> paths, Reloader& reloader,
                        std::chrono::milliseconds grace = {}, const config::Sources& cached = {});

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_FILE_WATCHER_H_
