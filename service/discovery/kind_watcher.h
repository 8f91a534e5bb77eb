// Follows one kind of object on the API server: lists the objects, then watches for changes.
#ifndef JOBGLOT_SERVICE_DISCOVERY_KIND_WATCHER_H_
#define JOBGLOT_SERVICE_DISCOVERY_KIND_WATCHER_H_

#include <chrono>
#include <stop_token>

#include "service/config/reloader.h"
#include "service/discovery/connection.h"
#include "service/discovery/kinds.h"

namespace jobglot::service {

// Offers the objects to `reloader` and reports the watch's state, until `stop` is requested. Each
// watch is renewed within `timeout`.
void WatchKind(const std::stop_token& stop, const WatchedKind& kind, const Connection& connection,
               std::chrono::seconds timeout, Reloader& reloader);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_KIND_WATCHER_H_
