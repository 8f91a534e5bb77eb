#include "support/plugins/monitor.h"

#include <chrono>
#include <map>
#include <memory>
#include <utility>

#include "support/plugins/remote_plugin.h"

namespace jobglot::plugins {
namespace {

using Clock = std::chrono::steady_clock;

// From the end of one check to the start of the next.
constexpr std::chrono::seconds kCheckPause{1};
// How soon a new plugin is first checked, and an unused one closed.
constexpr std::chrono::milliseconds kRound{100};

class Checks {
 public:
  explicit Checks(const Monitor::OnChange& on_change) : on_change_(on_change) {}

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

  const Monitor::OnChange& on_change_;
  std::map<std::weak_ptr<const RemotePlugin>, Watched, std::owner_less<>> watched_;
  Calls calls_;
};

}  // namespace

Monitor::Monitor(Pool& pool, OnChange on_change)
    : pool_(pool), on_change_(std::move(on_change)), thread_([this] { Run(); }) {}

Monitor::~Monitor() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_asked_.notify_all();
  thread_.join();
}

void Monitor::Run() {
  Checks checks(on_change_);
  while (true) {
    const Clock::time_point end = Clock::now() + kRound;
    checks.StartDue(pool_);
    checks.FinishUntil(end);
    std::unique_lock lock(mutex_);
    if (stop_asked_.wait_until(lock, end, [this] { return stopping_; })) return;
  }
}

}  // namespace jobglot::plugins
