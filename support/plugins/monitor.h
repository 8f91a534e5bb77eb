// Checks the health of a pool's plugins, all on one thread, and closes those that are unused.
#ifndef JOBGLOT_SUPPORT_PLUGINS_MONITOR_H_
#define JOBGLOT_SUPPORT_PLUGINS_MONITOR_H_

#include <functional>
#include <thread>

#include "jobglot/v1/translation_service.pb.h"
#include "support/plugins/pool.h"

namespace jobglot::plugins {

// Called on the monitor's thread after a plugin's first check, and whenever its health changes.
using OnHealthChange = std::function<void(const v1::BackendInfo& plugin)>;

// `pool` must outlive the thread.
std::jthread MonitorPlugins(Pool& pool, OnHealthChange on_change);

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_MONITOR_H_
