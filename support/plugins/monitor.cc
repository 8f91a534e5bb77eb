#include "support/plugins/monitor.h"

#include <chrono>
#include <map>
#include <memory>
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
