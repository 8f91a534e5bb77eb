#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/kube/kueue/admission.h"
#include "translators/kube/kueue/matching.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"

namespace jobglot::kueue {
namespace {

std::string FlavorField(int group) { return JoinPath(GroupField(group), "placement.flavor"); }

// The flavors of the resource group that has this one, up to and with it. Empty if none has.
absl::Span<const QueueFlavor> OffersUpTo(const ResolvedQueue& resolved, absl::string_view name) {
  for (const std::vector<QueueFlavor>& offers : resolved.offers) {
    for (size_t i = 0; i < offers.size(); ++i) {
      if (offers[i].name() == name) return {offers.data(), i + 1};
    }
  }
  return {};
}

Route RouteOfJob(const v1::Job& job, const Cluster& cluster) {
  const auto& configs = job.native_configs();
  const auto* space = pod::FindNative(configs, {"metadata", "namespace"});
  const auto* native = pod::FindNative(configs, {"metadata", "labels", pod::kQueueLabel});
  const auto label = job.labels().find(std::string(pod::kQueueLabel));
  absl::string_view queue = native == nullptr ? job.queue() : native->string_value();
  if (queue.empty() && label != job.labels().end()) queue = label->second;
  return RouteOf(cluster, space == nullptr ? job.namespace_() : space->string_value(), queue);
}

void RefuseFlavor(const std::string& name, const ResolvedQueue& resolved, int group,
                  Report& report) {
  std::vector<absl::string_view> known;
  for (const std::vector<QueueFlavor>& offers : resolved.offers) {
    for (const QueueFlavor& offer : offers) known.emplace_back(offer.name());
  }
  report.Add(Code::kInvalidValue, FlavorField(group),
             absl::StrCat("the queue has no flavor ", Quoted(name)), ListNames(name, known));
}

// `pods` has the placement that contradicts the flavor.
void RefuseContradiction(const std::string& name, const std::string& why, const PodSet& pods,
                         const ResolvedQueue* resolved, int group, Report& report) {
  std::vector<absl::string_view> agreeing;
  for (size_t i = 0; resolved != nullptr && i < resolved->offers.size(); ++i) {
    for (const QueueFlavor& offer : resolved->offers[i]) {
      if (offer.flavor == nullptr || !WhyNotSelected(pods, *offer.flavor).empty()) continue;
      agreeing.emplace_back(offer.name());
    }
  }
  report.Add(Code::kConflict, FlavorField(group),
             absl::StrCat("the job cannot have the flavor ", Quoted(name), ": ", why),
             agreeing.empty() ? "remove the flavor or the selector"
                              : absl::StrCat("remove the selector, or change the flavor; ",
                                             ListNames("", agreeing)));
}

void TolerateTaints(const ResourceFlavor& flavor, v1::Placement& placement) {
  std::vector<Toleration> own;
  for (const v1::Toleration& each : placement.tolerations()) {
    own.push_back({each.key(), each.any_value() ? "Exists" : "", each.value(), each.effect()});
  }
  for (const Taint& taint : flavor.taints) {
    if (!Repels(taint, own)) continue;
    v1::Toleration& toleration = *placement.add_tolerations();
    toleration.set_key(taint.key);
    toleration.set_value(taint.value);
    toleration.set_effect(taint.effect);
  }
}

// Returns whether the placement now has labels of its flavor.
bool Pin(const Cluster* cluster, const ResolvedQueue* resolved, int group, v1::Placement& placement,
         Report& report) {
  const std::string& name = placement.flavor();
  if (resolved != nullptr && OffersUpTo(*resolved, name).empty()) {
    RefuseFlavor(name, *resolved, group, report);
    return false;
  }
  const ResourceFlavor* flavor = cluster == nullptr ? nullptr : FindNamed(cluster->flavors, name);
  if (flavor == nullptr) {
    report.Add({Code::kNameUnmapped, v1::IMPACT_HANDLING}, FlavorField(group),
               "which node labels stand for this flavor is not known",
               "set placement.node_selector, or add the ResourceFlavor to --config");
    return false;
  }
  PodSet pods;
  for (const auto& [key, value] : placement.node_selector()) pods.node_selector[key] = value;
  if (const std::string why = WhyNotSelected(pods, *flavor); !why.empty()) {
    RefuseContradiction(name, why, pods, resolved, group, report);
    return false;
  }
  TolerateTaints(*flavor, placement);
  if (flavor->node_labels.empty()) {
    report.Add(Code::kBehaviorDiffers, FlavorField(group),
               absl::StrCat("the flavor ", Quoted(name),
                            " has no node labels, so nothing holds the job to it"),
               "use a queue with only this flavor, or give the ResourceFlavor nodeLabels");
    return false;
  }
  placement.mutable_node_selector()->insert(flavor->node_labels.begin(), flavor->node_labels.end());
  report.Add(Code::kConverted, FlavorField(group),
             absl::StrCat("the pods select the nodes of the flavor ", Quoted(name)));
  return true;
}

// The pods that were written for a group: those of its name or, failing that, the first that
// select the flavor's labels.
const PodSet& PodsOfGroup(const v1::TaskGroup& group, const Labels& labels,
                          const std::vector<PodSet>& sets) {
  auto found = absl::c_find_if(sets, [&](const PodSet& each) { return each.name == group.name(); });
  if (found != sets.end()) return *found;
  found = absl::c_find_if(
      sets, [&](const PodSet& each) { return absl::c_includes(each.node_selector, labels); });
  return found == sets.end() ? sets.front() : *found;
}

void CheckPin(const v1::TaskGroup& group, int index, const ResolvedQueue& resolved,
              const std::vector<PodSet>& sets, Report& report) {
  const std::string& name = group.placement().flavor();
  absl::Span<const QueueFlavor> offers = OffersUpTo(resolved, name);
  if (offers.empty()) return RefuseFlavor(name, resolved, index, report);
  const ResourceFlavor* flavor = offers.back().flavor;
  if (flavor == nullptr) return;
  const PodSet& pods = PodsOfGroup(group, flavor->node_labels, sets);
  if (const std::string why = WhyNotSelected(pods, *flavor); !why.empty()) {
    return RefuseContradiction(name, why, pods, &resolved, index, report);
  }
  offers.remove_suffix(1);
  const auto* earlier = absl::c_find_if(offers, [&](const QueueFlavor& each) {
    return each.flavor == nullptr ||
           WhyNotMatched(pods, *each.flavor, resolved.topology_implied).empty();
  });
  if (earlier == offers.end()) return;
  report.Add(Code::kBehaviorDiffers, FlavorField(index),
             absl::StrCat("Kueue tries the flavor ", Quoted(earlier->name()),
                          " first, and the labels of ", Quoted(name), " do not rule it out"),
             "give both ResourceFlavors one label with different values");
}

}  // namespace

std::optional<v1::Job> PinFlavors(const v1::Job& job, const Context& context, Report& report) {
  const auto asks = [](const v1::TaskGroup& group) { return !group.placement().flavor().empty(); };
  if (absl::c_none_of(job.groups(), asks)) return std::nullopt;
  const Cluster* cluster = ClusterOf(context);
  const ResolvedQueue* resolved = cluster == nullptr ? nullptr : RouteOfJob(job, *cluster).resolved;
  v1::Job pinned = job;
  for (int i = 0; i < job.groups_size(); ++i) {
    if (!asks(job.groups(i))) continue;
    v1::Placement& placement = *pinned.mutable_groups(i)->mutable_placement();
    if (!Pin(cluster, resolved, i, placement, report)) placement.clear_flavor();
  }
  return pinned;
}

void CheckPins(const v1::Job& job, const ResolvedQueue& resolved, const std::vector<PodSet>& sets,
               Report& report) {
  for (int i = 0; i < job.groups_size(); ++i) {
    if (!job.groups(i).placement().flavor().empty())
      CheckPin(job.groups(i), i, resolved, sets, report);
  }
}

}  // namespace jobglot::kueue
