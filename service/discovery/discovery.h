// Feeds the daemon with what it finds on the Kubernetes API server.
#ifndef JOBGLOT_SERVICE_DISCOVERY_DISCOVERY_H_
#define JOBGLOT_SERVICE_DISCOVERY_DISCOVERY_H_

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "service/config/feed.h"

namespace jobglot::service {

class KindWatcher;

struct DiscoveryOptions {
  bool config_maps = false;
  bool queues = false;
  // Empty: the pod's service account.
  std::string kubeconfig;
  int watch_timeout_seconds = 60;

  // Those that will be offered.
  std::set<v1::SourceKind> SourceKinds() const;
};

class Discovery {
 public:
  // Fails only if it cannot tell where the server is or how to log in. Waits a few seconds at most
  // for the first lists. `feed` must outlive the result.
  static absl::StatusOr<std::unique_ptr<Discovery>> Start(const DiscoveryOptions& options,
                                                          Feed& feed);
  ~Discovery();

 private:
  std::vector<std::unique_ptr<KindWatcher>> watchers_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_DISCOVERY_H_
