// Checks the health of a pool's plugins, all on one thread, and closes those that are unused.
#ifndef JOBGLOT_SUPPORT_PLUGINS_MONITOR_H_
#define JOBGLOT_SUPPORT_PLUGINS_MONITOR_H_

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "jobglot/v1/translation_service.pb.h"
#include "support/plugins/pool.h"

namespace jobglot::plugins {

class Monitor {
 public:
  // Called on the monitor's thread after a plugin's first check, and whenever its health changes.
  using OnChange = std::function<void(const v1::BackendInfo& plugin)>;

  // `pool` must outlive it.
  Monitor(Pool& pool, OnChange on_change);
  ~Monitor();

 private:
  void Run();

  Pool& pool_;
  const OnChange on_change_;
  std::mutex mutex_;
  std::condition_variable stop_asked_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_MONITOR_H_
