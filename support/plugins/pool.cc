#include "support/plugins/pool.h"

#include <utility>

#include "support/plugins/remote_plugin.h"

namespace jobglot::plugins {

std::shared_ptr<const Plugin> Pool::Connect(const config::PluginSpec& spec) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const RemotePlugin>& plugin = by_spec_[config::TextOf(spec)];
  if (plugin == nullptr) plugin = std::make_shared<const RemotePlugin>(spec);
  return plugin;
}

std::vector<std::shared_ptr<const RemotePlugin>> Pool::Sweep() {
  std::vector<std::shared_ptr<const RemotePlugin>> used;
  std::vector<std::shared_ptr<const RemotePlugin>> unused;  // Closed after the lock is released.
  const std::scoped_lock lock(mutex_);
  for (auto each = by_spec_.begin(); each != by_spec_.end();) {
    // A count of one cannot rise meanwhile, as only Connect could raise it.
    if (each->second.use_count() > 1) {
      used.push_back((each++)->second);
    } else {
      unused.push_back(std::move(each->second));
      each = by_spec_.erase(each);
    }
  }
  return used;
}

void Pool::CheckOnce() {
  const std::vector<std::shared_ptr<const RemotePlugin>> plugins = Sweep();
  if (plugins.empty()) return;
  Calls calls;
  for (const auto& plugin : plugins) plugin->StartCheck(calls, [] {});
  while (!calls.empty()) calls.Wait(absl::Seconds(1));
}

}  // namespace jobglot::plugins
