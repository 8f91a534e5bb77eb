// Gives the reloader the ConfigMaps and Kueue objects that are on the Kubernetes API server.
#ifndef JOBGLOT_SERVICE_DISCOVERY_DISCOVERY_H_
#define JOBGLOT_SERVICE_DISCOVERY_DISCOVERY_H_

#include <set>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "service/config/reloader.h"

namespace jobglot::service {

struct DiscoveryOptions {
  bool config_maps = false;
  bool queues = false;
  // Empty: the pod's service account.
  std::string kubeconfig;
  int watch_timeout_seconds = 60;

  // The kinds of source that these options turn on.
  std::set<v1::SourceKind> SourceKinds() const;
};

// Starts a thread for each kind of object, and waits a few seconds at most for their first lists.
// Fails only if it cannot tell where the server is or how to log in. `reloader` must outlive the
// threads.
absl::StatusOr<std::vector<std::jthread>> StartDiscovery(const DiscoveryOptions& options,
                                                         Reloader& reloader);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_DISCOVERY_H_
