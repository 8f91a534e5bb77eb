#include "service/discovery/discovery.h"

#include <chrono>
#include <functional>

#include "service/discovery/kind_watcher.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

// How long the start waits, so that a new replica knows the teams' profiles before it takes calls.
constexpr std::chrono::seconds kTimeForFirstLists{5};

}  // namespace

std::set<v1::SourceKind> DiscoveryOptions::SourceKinds() const {
  std::set<v1::SourceKind> kinds;
  if (config_maps) kinds.insert(v1::SOURCE_KIND_CONFIG_MAP);
  if (queues) kinds.insert(v1::SOURCE_KIND_CLUSTER_OBJECT);
  return kinds;
}

absl::StatusOr<std::vector<std::jthread>> StartDiscovery(const DiscoveryOptions& options,
                                                         Reloader& reloader) {
  std::vector<std::jthread> threads;
  const std::vector<WatchedKind> kinds = KindsOf(options.SourceKinds());
  if (kinds.empty()) return threads;
  JOBGLOT_ASSIGN_OR_RETURN(const Connection connection,
                           options.kubeconfig.empty() ? ConnectionInCluster()
                                                      : ConnectionOfKubeconfig(options.kubeconfig));
  threads.reserve(kinds.size());
  for (const WatchedKind& kind : kinds) {
    threads.emplace_back(WatchKind, kind, connection,
                         std::chrono::seconds(options.watch_timeout_seconds), std::ref(reloader));
  }
  const auto deadline = std::chrono::steady_clock::now() + kTimeForFirstLists;
  for (const WatchedKind& kind : kinds) reloader.AwaitFirstReport(kind.Resource(), deadline);
  return threads;
}

}  // namespace jobglot::service
