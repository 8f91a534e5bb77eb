#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/core/quantity.h"
#include "translators/kube/kueue/admission.h"
#include "translators/kube/kueue/matching.h"
#include "translators/kube/kueue/objects.h"

namespace jobglot::kueue {
namespace {

constexpr v1::AdmissionState kFits = v1::ADMISSION_STATE_FITS;
constexpr v1::AdmissionState kNever = v1::ADMISSION_STATE_NEVER;
constexpr v1::AdmissionState kUnknown = v1::ADMISSION_STATE_UNKNOWN;

// What one pod set needs of one resource group, all of which must come from one flavor.
struct GroupRequest {
  const PodSet* pods;
  Amounts amounts;
  std::vector<std::pair<const QueueFlavor*, Verdict>> options;
};

Verdict CheckQuota(const ResolvedQueue& resolved, const QueueFlavor& offer,
                   const Amounts& amounts) {
  Verdict verdict;
  for (const auto& [resource, amount] : amounts) {
    const Capacity& capacity = offer.capacity.at(resource);
    if (amount <= capacity.known) continue;
    const bool never = amount > capacity.possible;
    const int64_t nominal = offer.quotas->quotas.at(resource).nominal;
    std::string reason =
        absl::StrCat("the request for ", Quoted(resource), " is ", FormatAmount(resource, amount),
                     ", and the quota is ", FormatAmount(resource, nominal));
    const std::string& cohort = resolved.spec->quota.parent;
    if (!never) {
      absl::StrAppend(&reason, "; the other members of the cohort ", Quoted(cohort),
                      " are not loaded");
    } else if (!cohort.empty()) {
      absl::StrAppend(&reason, " plus at most ",
                      FormatAmount(resource, capacity.possible - nominal), " borrowed");
    }
    verdict = {never ? kNever : kUnknown, std::move(reason)};
    if (never) break;
  }
  return verdict;
}

Verdict CheckOffer(const ResolvedQueue& resolved, const QueueFlavor& offer,
                   const GroupRequest& need) {
  if (offer.flavor != nullptr) {
    std::string why = WhyNotMatched(*need.pods, *offer.flavor, resolved.topology_implied);
    if (!why.empty()) return {kNever, std::move(why)};
  }
  Verdict quota = CheckQuota(resolved, offer, need.amounts);
  if (offer.flavor != nullptr || quota.state == kNever) return quota;
  return {kUnknown, "its ResourceFlavor is not loaded"};
}

// Tries the flavors in Kueue's order, and goes back on a choice that leaves a later need unmet.
class Search {
 public:
  // With `optimistic`, whatever is not known is taken to be in the job's favour.
  Search(const std::vector<GroupRequest>& needs, bool optimistic)
      : needs_(needs), optimistic_(optimistic) {}

  bool Succeeds() {
    if (chosen_.size() == needs_.size()) return true;
    const GroupRequest& need = needs_[chosen_.size()];
    for (const auto& [offer, verdict] : need.options) {
      if (verdict.state == kNever || (verdict.state == kUnknown && !optimistic_)) continue;
      if (++steps_ > kMaxSteps) return false;
      if (!LabelsAgree(need, *offer) || !HasRoom(need, *offer)) continue;
      chosen_.push_back(offer);
      if (Succeeds()) return true;
      chosen_.pop_back();
    }
    return false;
  }

  bool gave_up() const { return steps_ > kMaxSteps; }
  // Why the first choice that failed did.
  const std::string& obstacle() const { return obstacle_; }

 private:
  static constexpr int kMaxSteps = 10000;

  bool LabelsAgree(const GroupRequest& need, const QueueFlavor& offer) {
    for (size_t i = 0; i < chosen_.size() && offer.flavor != nullptr; ++i) {
      const QueueFlavor& other = *chosen_[i];
      if (needs_[i].pods != need.pods || other.flavor == nullptr) continue;
      const std::string* key =
          FindDisagreement(offer.flavor->node_labels, other.flavor->node_labels);
      if (key == nullptr) continue;
      if (obstacle_.empty()) {
        obstacle_ =
            absl::StrCat("a pod needs both the flavors ", Quoted(other.name()), " and ",
                         Quoted(offer.name()), ", which differ in the label ", Quoted(*key));
      }
      return false;
    }
    return true;
  }

  int64_t UsedOf(const QueueFlavor& offer, const std::string& resource) const {
    int64_t used = 0;
    for (size_t i = 0; i < chosen_.size(); ++i) {
      if (chosen_[i] != &offer) continue;
      const auto found = needs_[i].amounts.find(resource);
      if (found != needs_[i].amounts.end()) used = SaturatingAdd(used, found->second);
    }
    return used;
  }

  bool HasRoom(const GroupRequest& need, const QueueFlavor& offer) {
    for (const auto& [resource, amount] : need.amounts) {
      const Capacity& capacity = offer.capacity.at(resource);
      const int64_t most = optimistic_ ? capacity.possible : capacity.known;
      const int64_t total = SaturatingAdd(UsedOf(offer, resource), amount);
      if (total <= most) continue;
      if (obstacle_.empty()) {
        obstacle_ = absl::StrCat("together the groups ask for ", FormatAmount(resource, total),
                                 " of ", Quoted(resource), " in the flavor ", Quoted(offer.name()),
                                 ", which can give ", FormatAmount(resource, most));
      }
      return false;
    }
    return true;
  }

  const std::vector<GroupRequest>& needs_;
  bool optimistic_;
  std::vector<const QueueFlavor*> chosen_;
  int steps_ = 0;
  std::string obstacle_;
};

// Returns why no flavor can serve the pods, if they ask for something that the queue lacks.
std::string AppendNeeds(const ResolvedQueue& resolved, const PodSet& pods,
                        std::vector<GroupRequest>& needs) {
  std::map<int, Amounts> by_group;
  std::string uncovered;
  for (const auto& [resource, amount] : pods.requests) {
    const int64_t total = SaturatingMultiply(amount, pods.count);
    if (const int* group = FindNamed(resolved.group_of, resource)) {
      by_group[*group][resource] = total;
    } else if (total > 0 && uncovered.empty()) {
      uncovered = absl::StrCat("the queue has no quota for ", Quoted(resource));
    }
  }
  if (const int* group = FindNamed(resolved.group_of, "pods"))
    by_group[*group]["pods"] = pods.count;
  for (size_t i = 0; i < resolved.offers.size(); ++i) {
    const auto amounts = by_group.find(static_cast<int>(i));
    if (amounts == by_group.end() && uncovered.empty()) continue;
    GroupRequest need{&pods, amounts == by_group.end() ? Amounts() : std::move(amounts->second)};
    for (const QueueFlavor& offer : resolved.offers[i]) {
      need.options.emplace_back(&offer, uncovered.empty() ? CheckOffer(resolved, offer, need)
                                                          : Verdict{kNever, uncovered});
    }
    needs.push_back(std::move(need));
  }
  return uncovered;
}

bool AnyIs(const GroupRequest& need, v1::AdmissionState state) {
  return absl::c_any_of(need.options, [&](const auto& each) { return each.second.state == state; });
}

// The reasons of the options that are in this state.
std::string Explain(const GroupRequest& need, v1::AdmissionState state, bool name_group) {
  constexpr size_t kMostShown = 4;
  std::vector<std::string> reasons;
  for (const auto& [offer, verdict] : need.options) {
    if (verdict.state != state) continue;
    if (reasons.size() == kMostShown) {
      reasons.emplace_back("and more");
      break;
    }
    reasons.push_back(absl::StrCat("flavor ", Quoted(offer->name()), ": ", verdict.reason));
  }
  return absl::StrCat(name_group ? absl::StrCat("for ", Quoted(need.pods->name), ", ") : "",
                      absl::StrJoin(reasons, "; "));
}

Verdict Decide(const std::vector<GroupRequest>& needs, bool several) {
  for (const GroupRequest& need : needs) {
    if (!AnyIs(need, kFits) && !AnyIs(need, kUnknown)) {
      return {kNever, Explain(need, kNever, several)};
    }
  }
  Search sure(needs, /*optimistic=*/false);
  if (sure.Succeeds()) return {};
  Search optimistic(needs, /*optimistic=*/true);
  if (!optimistic.Succeeds() && !optimistic.gave_up()) return {kNever, optimistic.obstacle()};
  if (sure.gave_up() || optimistic.gave_up()) {
    return {kUnknown, "its groups can be spread over the flavors in too many ways to try"};
  }
  for (const GroupRequest& need : needs) {
    if (AnyIs(need, kUnknown)) return {kUnknown, Explain(need, kUnknown, several)};
  }
  return {kUnknown, absl::StrCat(sure.obstacle(), "; the cohort's other members are not loaded")};
}

}  // namespace

Verdict AssignFlavors(const ResolvedQueue& resolved, const std::vector<PodSet>& sets,
                      v1::Admission& admission) {
  constexpr size_t kMaxPodSets = 18;
  if (sets.size() > kMaxPodSets) return {kNever, "Kueue takes at most 18 kinds of pod in a job"};
  const bool several = sets.size() > 1;
  std::vector<GroupRequest> needs;
  std::string uncovered;
  for (const PodSet& pods : sets) {
    std::string own = AppendNeeds(resolved, pods, needs);
    if (uncovered.empty()) uncovered = std::move(own);
  }
  for (const GroupRequest& need : needs) {
    for (const auto& [offer, verdict] : need.options) {
      v1::FlavorFit& fit = *admission.add_flavors();
      fit.set_name(offer->name());
      if (several) fit.set_group(need.pods->name);
      fit.set_state(verdict.state);
      fit.set_reason(verdict.reason);
    }
  }
  return uncovered.empty() ? Decide(needs, several) : Verdict{kNever, std::move(uncovered)};
}

}  // namespace jobglot::kueue
