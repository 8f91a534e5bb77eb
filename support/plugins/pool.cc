#include "support/plugins/pool.h"

#include <chrono>
#include <utility>

#include "support/plugins/remote_plugin.h"
#include "support/sleep.h"

namespace jobglot::plugins {
namespace {

using Clock = std::chrono::steady_clock;

// From the end of one check to the start of the next.
constexpr std::chrono::seconds kCheckPause{1};
// How soon a new plugin is first checked, and an unused one closed.
constexpr std::chrono::milliseconds kRound{100};

class Checks {
 public:
  explicit Checks(const OnHealthChange& on_change) : on_change_(on_change) {}

  // A plugin has at most one check under way, which keeps it from being closed.
  void StartDue(Pool& pool) {
    const auto plugins = pool.Sweep();
    std::erase_if(watched_, [](const auto& each) { return each.first.expired(); });
    for (const std::shared_ptr<const RemotePlugin>& plugin : plugins) {
      Watched& watched = watched_[plugin];
      if (watched.due > Clock::now()) continue;
      watched.due = Clock::time_point::max();
      plugin->StartCheck(calls_, [this, plugin, &watched] {
        watched.due = Clock::now() + kCheckPause;
        const v1::BackendInfo info = plugin->Info();
        if (std::exchange(watched.health, info.health()) != info.health()) on_change_(info);
      });
    }
  }

  // Returns early once none is under way.
  void FinishUntil(Clock::time_point end) {
    while (!calls_.empty() && Clock::now() < end) calls_.Wait(absl::FromChrono(end - Clock::now()));
  }

 private:
  struct Watched {
    Clock::time_point due;
    v1::BackendHealth health = v1::BACKEND_HEALTH_UNSPECIFIED;
  };

  const OnHealthChange& on_change_;
  std::map<std::weak_ptr<const RemotePlugin>, Watched, std::owner_less<>> watched_;
  Calls calls_;
};

}  // namespace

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

std::jthread MonitorPlugins(Pool& pool, OnHealthChange on_change) {
  return std::jthread([&pool, on_change = std::move(on_change)](const std::stop_token& stop) {
    Checks checks(on_change);
    for (Clock::time_point end; support::SleepFor(stop, end - Clock::now());) {
      end = Clock::now() + kRound;
      checks.StartDue(pool);
      checks.FinishUntil(end);
    }
  });
}

}  // namespace jobglot::plugins
