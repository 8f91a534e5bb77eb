// The plugins that one call has opened.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_OPEN_PLUGINS_H_
#define JOBGLOT_TRANSLATORS_ENGINE_OPEN_PLUGINS_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "translators/engine/caller.h"
#include "translators/engine/plugin.h"

namespace jobglot {

// The items of a batch share one, so that a plugin that hangs costs the batch a single wait. Safe
// to use from many threads.
class OpenPlugins {
 public:
  explicit OpenPlugins(const Caller& caller) : caller_(caller) {}

  const Caller& caller() const { return caller_; }

  // The same outcome each time. The backend lasts as long as this does.
  absl::StatusOr<const Backend*> Open(const Plugin& plugin) {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[&plugin];
    lock.unlock();
    std::call_once(entry.once, [&] { entry.backend = plugin.Open(caller_); });
    if (!entry.backend.ok()) return entry.backend.status();
    return entry.backend->get();
  }

 private:
  struct Entry {
    std::once_flag once;
    absl::StatusOr<std::unique_ptr<const Backend>> backend;
  };

  const Caller& caller_;
  std::mutex mutex_;
  std::map<const Plugin*, Entry> entries_;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_OPEN_PLUGINS_H_
