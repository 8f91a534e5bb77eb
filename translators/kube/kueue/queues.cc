#include "translators/kube/kueue/queues.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/kube/kueue/matching.h"
#include "translators/kube/kueue/objects.h"

namespace jobglot::kueue {
namespace {

constexpr absl::string_view kClusterQueueInactive = "ClusterQueueIsInactive";

std::string ClusterQueueName(const Route& route) {
  return absl::StrCat("the ClusterQueue ", Quoted(route.local->cluster_queue));
}

void DescribeNodes(const ResourceFlavor& flavor, v1::Flavor& out) {
  out.mutable_node_labels()->insert(flavor.node_labels.begin(), flavor.node_labels.end());
  for (const Taint& taint : flavor.taints) {
    v1::Taint& shown = *out.add_taints();
    shown.set_key(taint.key);
    shown.set_value(taint.value);
    shown.set_effect(taint.effect);
  }
  for (const Toleration& toleration : flavor.tolerations) {
    v1::Toleration& shown = *out.add_tolerations();
    shown.set_key(toleration.key);
    shown.set_value(toleration.value);
    shown.set_any_value(toleration.operation == "Exists");
    shown.set_effect(toleration.effect);
    if (toleration.seconds) {
      shown.mutable_duration()->set_seconds(std::max<int64_t>(*toleration.seconds, 0));
    }
  }
}

v1::Flavor DescribeOffer(const QueueFlavor& offer, const ResourceGroup& group) {
  v1::Flavor out;
  out.set_name(offer.name());
  out.set_missing(offer.flavor == nullptr);
  for (const std::string& resource : group.covered) {
    out.add_resources(resource);
    const Quota& quota = offer.quotas->quotas.at(resource);
    v1::Quota& shown = (*out.mutable_quota())[resource];
    shown.set_nominal(FormatAmount(resource, quota.nominal));
    if (quota.borrowing_limit) {
      shown.set_borrowing_limit(FormatAmount(resource, *quota.borrowing_limit));
    }
    if (quota.lending_limit) shown.set_lending_limit(FormatAmount(resource, *quota.lending_limit));
  }
  if (offer.flavor != nullptr) DescribeNodes(*offer.flavor, out);
  return out;
}

v1::Queue DescribeQueue(const Cluster& cluster, const Route& route) {
  v1::Queue queue;
  queue.set_name(route.queue);
  queue.set_namespace_(route.name_space);
  queue.set_cluster_queue(route.local->cluster_queue);
  queue.set_is_default(route.queue == kDefaultName);
  QueueStatus status = StatusOf(cluster, route);
  queue.set_active(status.active);
  queue.set_reason(std::string(status.reason));
  queue.set_message(std::move(status.message));
  if (route.resolved == nullptr) return queue;
  for (size_t i = 0; i < route.resolved->offers.size(); ++i) {
    for (const QueueFlavor& offer : route.resolved->offers[i]) {
      *queue.add_flavors() = DescribeOffer(offer, route.resolved->spec->quota.groups[i]);
    }
  }
  return queue;
}

}  // namespace

Verdict CheckNamespace(const Cluster& cluster, const Route& route) {
  const auto& selector = route.resolved->spec->namespace_selector;
  if (!selector) {
    return {v1::ADMISSION_STATE_NEVER,
            absl::StrCat(ClusterQueueName(route),
                         " has no namespaceSelector, so it takes no namespace")};
  }
  const Labels* labels = FindNamed(cluster.namespaces, route.name_space);
  const Labels name_only = {{std::string(kNamespaceNameLabel), route.name_space}};
  Verdict verdict;
  for (const Requirement& each : *selector) {
    if (labels == nullptr && each.key != kNamespaceNameLabel) {
      verdict = {v1::ADMISSION_STATE_UNKNOWN,
                 absl::StrCat(ClusterQueueName(route), " selects by the label ", Quoted(each.key),
                              ", and the Namespace ", Quoted(route.name_space), " is not loaded")};
    } else if (!Satisfies(labels == nullptr ? name_only : *labels, each)) {
      return {v1::ADMISSION_STATE_NEVER,
              absl::StrCat(ClusterQueueName(route), " excludes the namespace ",
                           Quoted(route.name_space), " by the label ", Quoted(each.key))};
    }
  }
  return verdict;
}

QueueStatus StatusOf(const Cluster& cluster, const Route& route) {
  if (route.local->stopped) return {false, "Stopped", "the LocalQueue is stopped"};
  if (route.resolved == nullptr) {
    return {false, "ClusterQueueDoesNotExist",
            absl::StrCat(ClusterQueueName(route), " is not loaded")};
  }
  if (route.resolved->spec->stopped) {
    return {false, kClusterQueueInactive, absl::StrCat(ClusterQueueName(route), " is stopped")};
  }
  for (const std::vector<QueueFlavor>& offers : route.resolved->offers) {
    for (const QueueFlavor& offer : offers) {
      if (offer.flavor != nullptr) continue;
      return {false, kClusterQueueInactive,
              absl::StrCat(ClusterQueueName(route), " lacks its ResourceFlavor ",
                           Quoted(offer.name()))};
    }
  }
  if (route.resolved->in_cycle) {
    return {false, kClusterQueueInactive,
            absl::StrCat("the cohorts above ", ClusterQueueName(route), " form a cycle")};
  }
  Verdict space = CheckNamespace(cluster, route);
  const bool excluded = space.state == v1::ADMISSION_STATE_NEVER;
  return {!excluded, excluded ? "NamespaceMismatch" : "Ready", std::move(space.reason)};
}

std::vector<v1::Queue> ListQueues(const Context& context, absl::string_view name_space) {
  const Cluster* cluster = ClusterOf(context);
  if (cluster == nullptr) return {};
  std::vector<std::pair<absl::string_view, absl::string_view>> names;
  for (const auto& [key, local] : cluster->local_queues) {
    const std::pair<absl::string_view, absl::string_view> name =
        absl::StrSplit(key, absl::MaxSplits('/', 1));
    if (name_space.empty() || name.first == name_space) names.push_back(name);
  }
  absl::c_sort(names);
  std::vector<v1::Queue> queues;
  queues.reserve(names.size());
  for (const auto& [space, name] : names) {
    queues.push_back(DescribeQueue(*cluster, RouteOf(*cluster, space, name)));
  }
  return queues;
}

}  // namespace jobglot::kueue
