#include "translators/batch/site/admission.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/fit.h"
#include "translators/batch/site/request.h"
#include "translators/core/codes.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {
namespace {

constexpr auto kFits = v1::ADMISSION_STATE_FITS;
constexpr auto kNever = v1::ADMISSION_STATE_NEVER;
constexpr auto kUnknown = v1::ADMISSION_STATE_UNKNOWN;

using Candidates = std::vector<const Partition*>;

int Badness(v1::AdmissionState state) {
  if (state == kFits) return 0;
  return state == kUnknown ? 1 : 2;
}

std::string FlavorField(int group) {
  return JoinPath(JoinPath("", "groups", group), "placement") + ".flavor";
}

void DropFlavor(int group, Report& report) {
  report.Add(Code::kFieldDropped, FlavorField(group),
             "the partition's nodes are not described, so its flavors are not known",
             "choose nodes with queue or placement.features");
}

// Features of `wanted` that leave no other flavor; nothing if there are none such.
std::optional<std::vector<absl::string_view>> PinningFeatures(const NodeFlavor& wanted,
                                                              const Candidates& candidates) {
  std::vector<const Hardware*> others;
  for (const Partition* partition : candidates) {
    if (!partition->described) return std::nullopt;
    for (const NodeFlavor& flavor : partition->flavors) {
      if (flavor.name != wanted.name) others.push_back(&flavor.hardware);
    }
  }
  std::vector<absl::string_view> features;
  for (const std::string& feature : wanted.hardware.features) {
    const auto lacks_it = [&](const Hardware* other) { return !other->Has(feature); };
    if (IsPlainName(feature) && std::erase_if(others, lacks_it) > 0) features.emplace_back(feature);
  }
  if (!others.empty()) return std::nullopt;
  return features;
}

// Returns whether the job can now get no other flavor.
bool PinFlavor(const std::string& name, int group, const Candidates& candidates,
               const Applicant& applicant, Report& report) {
  const NodeFlavor* wanted = nullptr;
  std::vector<absl::string_view> known;
  for (const Partition* partition : candidates) {
    for (const NodeFlavor& flavor : partition->flavors) {
      if (flavor.name == name) wanted = &flavor;
      known.emplace_back(flavor.name);
    }
  }
  if (wanted == nullptr) {
    if (absl::c_all_of(candidates, [](const Partition* each) { return each->described; })) {
      report.Add(Code::kInvalidValue, FlavorField(group),
                 absl::StrCat("the partition has no flavor ", Quoted(name)),
                 ListNames(name, known));
    } else {
      DropFlavor(group, report);
    }
    return false;
  }
  const auto features = PinningFeatures(*wanted, candidates);
  if (!features) {
    report.Add(Code::kBehaviorDiffers, FlavorField(group),
               absl::StrCat("no feature sets ", Quoted(name),
                            " apart, so the job may get other nodes of the partition"),
               "ask for resources that only these nodes have, or have them given a feature");
    return false;
  }
  applicant.require_features(group, *features, FlavorField(group));
  report.Add(Code::kConverted, FlavorField(group),
             features->empty() ? "the partition has no other flavor, so no constraint is needed"
                               : absl::StrCat("the flavor becomes the constraint ",
                                              Quoted(absl::StrJoin(*features, "&"))));
  return true;
}

class Admitter {
 public:
  Admitter(const v1::Job& job, const Partitions& partitions, const Applicant& applicant,
           Report& report)
      : job_(job), partitions_(partitions), applicant_(applicant), report_(report) {}

  void Admit() {
    admission_.set_job(job_.name());
    for (group_ = 0; group_ < job_.groups_size(); ++group_) JudgeComponent();
    if (admission_.state() != kNever && inactive_ != nullptr) {
      report_.Add(Code::kQueueInactive, "queue",
                  absl::StrCat("the partition ", Quoted(inactive_->name), " is in the state ",
                               inactive_->state, ", so it starts no new job"),
                  "choose another partition, or wait until it is UP");
    }
    report_.AddAdmission(std::move(admission_), std::move(hint_));
  }

 private:
  const std::string& flavor() const { return job_.groups(group_).placement().flavor(); }

  std::string GroupName() const {
    if (job_.groups_size() == 1) return "";
    const std::string& name = job_.groups(group_).name();
    return name.empty() ? absl::StrCat(group_) : name;
  }

  // The worst component decides.
  void Conclude(absl::string_view queue, const Fit& fit, std::string hint) {
    if (group_ > 0 && Badness(fit.state) <= Badness(admission_.state())) return;
    admission_.set_queue(std::string(queue));
    admission_.set_state(fit.state);
    admission_.set_reason(job_.groups_size() == 1 || fit.reason.empty()
                              ? fit.reason
                              : absl::StrCat("group ", GroupName(), ": ", fit.reason));
    hint_ = std::move(hint);
  }

  // Empty if the verdict is in already.
  Candidates FindCandidates(absl::string_view queue) {
    if (std::string doubt = applicant_.doubt ? applicant_.doubt(group_) : ""; !doubt.empty()) {
      Conclude(queue, {kUnknown, std::move(doubt)}, "");
      return {};
    }
    Candidates candidates;
    for (const absl::string_view name : absl::StrSplit(queue, ',', absl::SkipEmpty())) {
      const Partition* partition = partitions_.Find(name);
      if (partition == nullptr) {
        std::vector<absl::string_view> known;
        for (const Partition* each : partitions_.All()) known.emplace_back(each->name);
        Conclude(name, {kNever, "there is no such partition"}, SuggestName(name, known));
        return {};
      }
      if (!absl::c_linear_search(candidates, partition)) candidates.push_back(partition);
    }
    if (candidates.empty()) {
      Conclude(queue, {kUnknown, "it names no partition, and none is described as the default"},
               "name a partition");
    }
    return candidates;
  }

  void JudgeComponent() {
    std::string queue = applicant_.queue(group_);
    if (queue.empty()) queue = std::string(partitions_.DefaultName());
    const Candidates candidates = FindCandidates(queue);
    if (candidates.empty()) {
      if (!flavor().empty()) DropFlavor(group_, report_);
      return;
    }
    // First, because pinning may put the job's own constraint in parentheses.
    const Request request = applicant_.request(group_);
    const bool is_pinned =
        !flavor().empty() && PinFlavor(flavor(), group_, candidates, applicant_, report_);
    const Fit fit = Judge(request, candidates, is_pinned ? flavor() : "");
    Conclude(queue, fit,
             fit.state == kNever ? "change the request, or choose another partition; `jobglot "
                                   "queues` shows what each offers"
                                 : std::string(applicant_.how_to_ask));
  }

  // As with EnforcePartLimits=ALL, each partition's limits must hold, and one must have the nodes.
  Fit Judge(const Request& request, const Candidates& candidates, absl::string_view only) {
    const auto in = [&](const Partition* partition, const std::string& reason) {
      if (candidates.size() == 1 || reason.empty()) return reason;
      return absl::StrCat("for ", Quoted(partition->name), ", ", reason);
    };
    std::string refusal = request.contradiction;
    for (const Partition* partition : candidates) {
      if (refusal.empty()) refusal = in(partition, BrokenLimit(request, *partition));
    }
    Fit best{kNever, refusal};
    const Partition* inactive = nullptr;
    bool can_start = false;
    for (const Partition* partition : candidates) {
      NodesFit fit = FitNodes(request, *partition, only);
      if (!refusal.empty()) fit.whole = best;
      ListFlavors(*partition, fit);
      if (fit.whole.state != kNever) {
        can_start |= partition->state == "UP";
        inactive = partition;
      }
      if (!refusal.empty()) continue;
      if (Badness(fit.whole.state) < Badness(best.state)) {
        best = {fit.whole.state, in(partition, fit.whole.reason)};
      } else if (best.state == kNever) {
        absl::StrAppend(&best.reason, best.reason.empty() ? "" : "; ",
                        in(partition, fit.whole.reason));
      }
    }
    if (!can_start && inactive != nullptr) inactive_ = inactive;
    return best;
  }

  void ListFlavors(const Partition& partition, const NodesFit& fit) {
    for (size_t i = 0; i < fit.flavors.size(); ++i) {
      const Fit& own = fit.flavors[i];
      const Fit& shown = Badness(own.state) >= Badness(fit.whole.state) ? own : fit.whole;
      v1::FlavorFit& out = *admission_.add_flavors();
      out.set_name(partition.flavors[i].name);
      out.set_group(GroupName());
      out.set_state(shown.state);
      out.set_reason(shown.reason);
    }
  }

  const v1::Job& job_;
  const Partitions& partitions_;
  const Applicant& applicant_;
  Report& report_;
  int group_ = 0;
  v1::Admission admission_;
  std::string hint_;
  const Partition* inactive_ = nullptr;
};

}  // namespace

void AdmitToPartitions(const v1::Job& job, const Partitions& partitions, const Applicant& applicant,
                       Report& report) {
  if (!partitions.empty()) {
    Admitter(job, partitions, applicant, report).Admit();
    return;
  }
  for (int i = 0; i < job.groups_size(); ++i) {
    if (!job.groups(i).placement().flavor().empty()) DropFlavor(i, report);
  }
}

}  // namespace jobglot::batch
