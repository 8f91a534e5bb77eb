#include "translators/kube/kueue/assignment.h"

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/core/quantity.h"
#include "translators/kube/kueue/amounts.h"
#include "translators/kube/kueue/matching.h"

namespace jobglot::kueue {
namespace {

constexpr v1::AdmissionState kFits = v1::ADMISSION_STATE_FITS;
constexpr v1::AdmissionState kNever = v1::ADMISSION_STATE_NEVER;
constexpr v1::AdmissionState kUnknown = v1::ADMISSION_STATE_UNKNOWN;

// What one pod set needs of one resource group, all of which must come from one flavor.
struct Need {
  const PodSet* pods;
  Amounts amounts;
  std::vector<std::pair<const Offer*, Finding>> options;
};

Finding CheckQuota(const Pool& pool, const Offer& offer, const Amounts& amounts) {
  Finding finding;
  for (const auto& [resource, amount] : amounts) {
    const Capacity& capacity = offer.capacity.at(resource);
    if (amount <= capacity.known) continue;
    const bool never = amount > capacity.possible;
    const int64_t nominal = offer.quotas->quotas.at(resource).nominal;
    std::string reason =
        absl::StrCat("the request for ", Quoted(resource), " is ", FormatAmount(resource, amount),
                     ", and the quota is ", FormatAmount(resource, nominal));
    const std::string& cohort = pool.spec->quota.parent;
    if (!never) {
      absl::StrAppend(&reason, "; the other members of the cohort ", Quoted(cohort),
                      " are not loaded");
    } else if (!cohort.empty()) {
      absl::StrAppend(&reason, " plus at most ",
                      FormatAmount(resource, capacity.possible - nominal), " borrowed");
    }
    finding = {never ? kNever : kUnknown, std::move(reason)};
    if (never) break;
  }
  return finding;
}

Finding CheckOffer(const Pool& pool, const Offer& offer, const Need& need) {
  if (offer.flavor != nullptr) {
    std::string why = WhyNotMatched(*need.pods, *offer.flavor, pool.topology_implied);
    if (!why.empty()) return {kNever, std::move(why)};
  }
  Finding quota = CheckQuota(pool, offer, need.amounts);
  if (offer.flavor != nullptr || quota.state == kNever) return quota;
  return {kUnknown, "its ResourceFlavor is not loaded"};
}

// Tries the flavors in Kueue's order, and goes back on a choice that leaves a later need unmet.
class Search {
 public:
  // With `hopeful`, whatever is not known is taken to be in the job's favour.
  Search(const std::vector<Need>& needs, bool hopeful) : needs_(needs), hopeful_(hopeful) {}

  bool Succeeds() {
    if (chosen_.size() == needs_.size()) return true;
    const Need& need = needs_[chosen_.size()];
    for (const auto& [offer, finding] : need.options) {
      if (finding.state == kNever || (finding.state == kUnknown && !hopeful_)) continue;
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

  bool LabelsAgree(const Need& need, const Offer& offer) {
    for (size_t i = 0; i < chosen_.size() && offer.flavor != nullptr; ++i) {
      const Offer& other = *chosen_[i];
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

  int64_t UsedOf(const Offer& offer, const std::string& resource) const {
    int64_t used = 0;
    for (size_t i = 0; i < chosen_.size(); ++i) {
      if (chosen_[i] != &offer) continue;
      const auto found = needs_[i].amounts.find(resource);
      if (found != needs_[i].amounts.end()) used = SaturatingAdd(used, found->second);
    }
    return used;
  }

  bool HasRoom(const Need& need, const Offer& offer) {
    for (const auto& [resource, amount] : need.amounts) {
      const Capacity& capacity = offer.capacity.at(resource);
      const int64_t most = hopeful_ ? capacity.possible : capacity.known;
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

  const std::vector<Need>& needs_;
  bool hopeful_;
  std::vector<const Offer*> chosen_;
  int steps_ = 0;
  std::string obstacle_;
};

// Returns why no flavor can serve the pods, if they ask for something that the queue lacks.
std::string AppendNeeds(const Pool& pool, const PodSet& pods, std::vector<Need>& needs) {
  std::map<int, Amounts> by_group;
  std::string uncovered;
  for (const auto& [resource, amount] : pods.requests) {
    const int64_t total = SaturatingMultiply(amount, pods.count);
    if (const int* group = FindNamed(pool.group_of, resource)) {
      by_group[*group][resource] = total;
    } else if (total > 0 && uncovered.empty()) {
      uncovered = absl::StrCat("the queue has no quota for ", Quoted(resource));
    }
  }
  if (const int* group = FindNamed(pool.group_of, "pods")) by_group[*group]["pods"] = pods.count;
  for (size_t i = 0; i < pool.offers.size(); ++i) {
    const auto amounts = by_group.find(static_cast<int>(i));
    if (amounts == by_group.end() && uncovered.empty()) continue;
    Need need{&pods, amounts == by_group.end() ? Amounts() : std::move(amounts->second)};
    for (const Offer& offer : pool.offers[i]) {
      need.options.emplace_back(
          &offer, uncovered.empty() ? CheckOffer(pool, offer, need) : Finding{kNever, uncovered});
    }
    needs.push_back(std::move(need));
  }
  return uncovered;
}

bool AnyIs(const Need& need, v1::AdmissionState state) {
  return absl::c_any_of(need.options, [&](const auto& each) { return each.second.state == state; });
}

// The reasons of the options that are in this state.
std::string Explain(const Need& need, v1::AdmissionState state, bool name_group) {
  constexpr size_t kMostShown = 4;
  std::vector<std::string> reasons;
  for (const auto& [offer, finding] : need.options) {
    if (finding.state != state) continue;
    if (reasons.size() == kMostShown) {
      reasons.emplace_back("and more");
      break;
    }
    reasons.push_back(absl::StrCat("flavor ", Quoted(offer->name()), ": ", finding.reason));
  }
  return absl::StrCat(name_group ? absl::StrCat("for ", Quoted(need.pods->name), ", ") : "",
                      absl::StrJoin(reasons, "; "));
}

Finding Decide(const std::vector<Need>& needs, bool several) {
  for (const Need& need : needs) {
    if (!AnyIs(need, kFits) && !AnyIs(need, kUnknown)) {
      return {kNever, Explain(need, kNever, several)};
    }
  }
  Search sure(needs, /*hopeful=*/false);
  if (sure.Succeeds()) return {};
  Search hopeful(needs, /*hopeful=*/true);
  if (!hopeful.Succeeds() && !hopeful.gave_up()) return {kNever, hopeful.obstacle()};
  if (sure.gave_up() || hopeful.gave_up()) {
    return {kUnknown, "its groups can be spread over the flavors in too many ways to try"};
  }
  for (const Need& need : needs) {
    if (AnyIs(need, kUnknown)) return {kUnknown, Explain(need, kUnknown, several)};
  }
  return {kUnknown, absl::StrCat(sure.obstacle(), "; the cohort's other members are not loaded")};
}

}  // namespace

Finding AssignFlavors(const Pool& pool, const std::vector<PodSet>& sets, v1::Admission& admission) {
  constexpr size_t kMaxPodSets = 18;
  if (sets.size() > kMaxPodSets) return {kNever, "Kueue takes at most 18 kinds of pod in a job"};
  const bool several = sets.size() > 1;
  std::vector<Need> needs;
  std::string uncovered;
  for (const PodSet& pods : sets) {
    std::string own = AppendNeeds(pool, pods, needs);
    if (uncovered.empty()) uncovered = std::move(own);
  }
  for (const Need& need : needs) {
    for (const auto& [offer, finding] : need.options) {
      v1::FlavorFit& fit = *admission.add_flavors();
      fit.set_name(offer->name());
      if (several) fit.set_group(need.pods->name);
      fit.set_state(finding.state);
      fit.set_reason(finding.reason);
    }
  }
  return uncovered.empty() ? Decide(needs, several) : Finding{kNever, std::move(uncovered)};
}

}  // namespace jobglot::kueue
