#include "service/discovery/discovery.h"

#include <chrono>
#include <utility>

#include "service/discovery/kind_watcher.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

// A new replica should know the teams' profiles before it takes calls, but not at any price.
constexpr std::chrono::seconds kTimeForFirstLists{5};

}  // namespace

std::set<v1::SourceKind> DiscoveryOptions::SourceKinds() const {
  std::set<v1::SourceKind> kinds;
  if (config_maps) kinds.insert(v1::SOURCE_KIND_CONFIG_MAP);
  if (queues) kinds.insert(v1::SOURCE_KIND_CLUSTER_OBJECT);
  return kinds;
}

absl::StatusOr<std::unique_ptr<Discovery>> Discovery::Start(const DiscoveryOptions& options,
                                                            Feed& feed) {
  auto discovery = std::make_unique<Discovery>();
  if (options.SourceKinds().empty()) return discovery;
  JOBGLOT_ASSIGN_OR_RETURN(const Connection connection,
                           options.kubeconfig.empty() ? ConnectionInCluster()
                                                      : ConnectionOfKubeconfig(options.kubeconfig));
  for (const v1::SourceKind source_kind : options.SourceKinds()) {
    for (WatchedKind& kind : KindsOf(source_kind)) {
      discovery->watchers_.push_back(std::make_unique<KindWatcher>(
          std::move(kind), connection, std::chrono::seconds(options.watch_timeout_seconds), feed));
    }
  }
  const auto deadline = KindWatcher::Clock::now() + kTimeForFirstLists;
  for (const auto& watcher : discovery->watchers_) watcher->AwaitFirstReport(deadline);
  return discovery;
}

Discovery::~Discovery() = default;

}  // namespace jobglot::service
