// The plugins that a program's catalogs use, and the thread that checks their health.
#ifndef JOBGLOT_SUPPORT_PLUGINS_POOL_H_
#define JOBGLOT_SUPPORT_PLUGINS_POOL_H_

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "jobglot/v1/translation_service.pb.h"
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

// Called on the monitor's thread after a plugin's first check, and whenever its health changes.
using OnHealthChange = std::function<void(const v1::BackendInfo& plugin)>;

// Checks the health of all plugins on one thread, and closes those that are unused. `pool` must
// outlive the thread.
std::jthread MonitorPlugins(Pool& pool, OnHealthChange on_change);

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_POOL_H_
