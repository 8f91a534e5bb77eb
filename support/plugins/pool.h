// The plugins that a program's catalogs use.
#ifndef JOBGLOT_SUPPORT_PLUGINS_POOL_H_
#define JOBGLOT_SUPPORT_PLUGINS_POOL_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "translators/config/configuration.h"

namespace jobglot::plugins {

class RemotePlugin;

// It holds a reference to each plugin, so that no call's thread is the one to close a channel.
// Safe to use from many threads.
class Pool {
 public:
  // Never waits. An unchanged spec gives the same plugin, with its connection, health and cap.
  std::shared_ptr<const Plugin> Connect(const config::PluginSpec& spec);

  // The same, for as long as the pool lasts.
  config::Connect connector() {
    return [this](const config::PluginSpec& spec) { return Connect(spec); };
  }

  // Closes the plugins that nothing else holds, and gives the rest.
  std::vector<std::shared_ptr<const RemotePlugin>> Sweep();

  // Checks the health of all at once, and waits for the last. For a program without MonitorPlugins.
  void CheckOnce();

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const RemotePlugin>> by_spec_;
};

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_POOL_H_
