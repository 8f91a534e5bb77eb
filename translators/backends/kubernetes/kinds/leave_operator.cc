#include "translators/backends/kubernetes/kinds/leave_operator.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/launcher.h"
#include "translators/backends/kubernetes/kinds/merge_groups.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/provide.h"
#include "translators/backends/kubernetes/kinds/training_runtime.h"
#include "translators/backends/kubernetes/kinds/waiting.h"
#include "translators/batch/site/section.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_names.h"
#include "translators/launch/container_settings.h"
#include "translators/launch/pod_setup.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

// Longer lists of hosts are not written out.
constexpr int64_t kMostNamedPods = 512;
constexpr int kMostMergedGroups = 32;

// These only hold further settings.
constexpr auto kWorkloadSections = std::to_array<absl::string_view>(
    {"Launcher", "Master", "Worker", "failurePolicy", "mpiReplicaSpecs", "pytorchReplicaSpecs",
     "replicatedJobs", "runPolicy", "spec", "tasks", "template", "trainer"});

void ReportSettingsIn(const Node& section, const std::string& path, Report& report) {
  int index = 0;
  for (const Node& setting : section.children()) {
    const std::string& key = setting.key();
    if (section.is_list()) {
      ReportSettingsIn(setting, absl::StrCat(path, "[", index++, "]"), report);
    } else if (absl::c_linear_search(kWorkloadSections, key) && !setting.is_scalar()) {
      ReportSettingsIn(setting, JoinPath(path, key), report);
    } else if (key != "name") {
      const NativeLoss loss = pod::LossOfNative(key, {});
      report.Add({Code::kNativeNotApplied, loss.impact}, NativeSpecField(JoinPath(path, key)),
                 absl::StrCat(Quoted(JoinPath(path, key)),
                              " belongs to the job's present kind, and is not applied without it"),
                 loss.impact == v1::IMPACT_NONE ? ""
                 : loss.hint.empty()            ? "remove it, or keep the kind"
                                                : std::string(loss.hint));
    }
  }
}

Expectations TakeExpectations(v1::Job& job, Report& report) {
  Node spec = NativeSpecOf(job);
  const int errors = report.error_count();
  Expectations given = OperatorKindOf(job)->expect(job, spec, report);
  DropWorkloadSettings(report.error_count() == errors ? std::move(spec) : Node::Map(), job, report);
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    pod::EditFragment(*group.mutable_native_configs(), {"spec"}, [](Node& pod_spec) {
      pod_spec.Erase("restartPolicy");
      if (Node* volumes = pod_spec.Find("volumes")) pod::DropZeroValues(*volumes);
    });
  }
  ForEachMutableContainer(job, [](v1::Container& container, ContainerId /*id*/) {
    pod::EditFragment(*container.mutable_native_configs(), {}, pod::DropZeroValues);
  });
  RemoveKindSpellings(job);
  return given;
}

// The user's own text is never rewritten, so it must not name the operator's pods.
void ReportPodNames(const v1::Job& job, Report& report) {
  for (int i = 0; i < std::min(job.groups_size(), kMostMergedGroups); ++i) {
    const std::string prefix = absl::StrCat(job.name(), "-", job.groups(i).name(), "-");
    for (const std::string& field : pod::FieldsThatNamePods(job, prefix)) {
      report.Add(
          {Code::kHostDependency, v1::IMPACT_RESULT}, field,
          absl::StrCat("this names the pods ", Quoted(prefix + "N"),
                       ", which have other names there"),
          "take the hosts from the operator's variables or host files, or from JOBGLOT_ALL_HOSTS");
    }
  }
}

// Whether a group's rank is counted on from another's, where no wrapper could do that.
bool NeedsSharedRanks(const Expectations& given, const v1::Job& job) {
  for (int i = 0; i < job.groups_size() && std::cmp_less(i, given.group_variables.size()); ++i) {
    for (const GivenVariable& variable : given.group_variables[i]) {
      if (variable.index_from > 0 && ReplicasOf(job.groups(i)) > 1 &&
          !WrapperCanSet(job.groups(i).containers(0), variable.name))
        return true;
    }
  }
  return false;
}

// Where the operator lets pods run on after the job has succeeded, no other home can. So that none
// is cut short, the job waits for all those that have work of their own.
void WaitForWorkers(Expectations& given, v1::Job& job, Report& report) {
  if (!given.leaves_pods_running) return;
  for (int i = 0; i < job.groups_size(); ++i) {
    v1::TaskGroup& group = *job.mutable_groups(i);
    const bool outlives_job = group.auxiliary() || (given.any_pod_decides && PodCountOf(job) > 1);
    const auto only_waits = [](const v1::Container& each) { return ConductOf(each).only_waits; };
    if (!outlives_job || absl::c_all_of(group.containers(), only_waits)) continue;
    if (ConductOf(group.containers(0)).never_ends) {
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, ContainerId{i}.Field("command"),
                 "these workers have work of their own and never end, so they are stopped with the "
                 "job, where the operator would let them run on",
                 "let them end by themselves, or set runPolicy.cleanPodPolicy to Running");
      continue;
    }
    group.clear_auxiliary();
    given.any_pod_decides = false;
    if (RunsTorchrun(group.containers(0))) continue;
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, GroupField(i),
               "the job waits for all these workers to succeed, where the operator would report "
               "success earlier and let them run on",
               "if they do not end by themselves, set runPolicy.cleanPodPolicy to Running");
  }
}

// The pods of a merged group whose success is the job's, as a rule of a Job's successPolicy.
Node SuccessRuleOf(const Expectations& given, const v1::Job& job) {
  std::vector<std::string> ranges;
  for (int i = 0; i < job.groups_size(); ++i) {
    const int64_t first = PodsBefore(job, i);
    const int64_t count = ReplicasOf(job.groups(i));
    if (job.groups(i).auxiliary() || count == 0) continue;
    ranges.push_back(count == 1 ? absl::StrCat(first)
                                : absl::StrCat(first, "-", first + count - 1));
  }
  if (given.any_pod_decides && PodCountOf(job) > 1)
    return pod::MapOf("succeededCount", Node::Int(1));
  if (absl::c_none_of(job.groups(), [](const v1::TaskGroup& each) { return each.auxiliary(); }) ||
      ranges.empty())
    return {};
  return pod::MapOf("succeededIndexes", absl::StrJoin(ranges, ","));
}

// `rule` is from before the groups were merged. Under torchrun, all pods end together anyway.
void CarryOutcome(Node rule, const NewHome& home, v1::Job& job, Report& report) {
  if (rule.is_null() || RunsTorchrun(job.groups(0).containers(0))) return;
  if (home.form == NewForm::kJob) {
    Node spec = NativeSpecOf(job);
    spec.At("successPolicy").At("rules").Append(std::move(rule));
    SetNativeSpec(std::move(spec), job);
  } else if (job.groups_size() == 1) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, GroupField(0),
               "the job succeeds there only once every replica has, and no longer with the first",
               "let every replica end by itself, with the status 0");
  }
}

// Several groups, and the pods of a JobSet, restart together anywhere. Under torchrun, all pods
// fail when one does, and so all start again.
void ReportLoneRestarts(const NewHome& home, const v1::Job& job, Report& report) {
  if (job.groups_size() > 1 || PodCountOf(job) == 1 ||
      (home.form != NewForm::kJob && home.target.has_pods()))
    return;
  const bool retries_alone = !job.retries().in_place() && job.retries().limit() > 0 &&
                             !RunsTorchrun(job.groups(0).containers(0));
  report.Add({Code::kBehaviorDiffers, retries_alone ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
             "retries",
             "a pod starts again by itself there, where the operator would start all of them again",
             "let every pod fail when it loses a peer, as torchrun does, or use kubernetes:jobset");
}

// Returns nothing after an error.
std::vector<Part> ChooseGroups(const Expectations& given, const NewHome& home, v1::Job& job,
                               Report& report) {
  const bool together = GroupsAreAlike(job) && (RunsTorchrun(job.groups(0).containers(0)) ||
                                                home.form == NewForm::kFewGroups);
  const bool wanted =
      home.form == NewForm::kJob || together || NeedsSharedRanks(given, job) ||
      (home.form == NewForm::kFewGroups && RunsTorchrun(job.groups(0).containers(0)));
  if (job.groups_size() == 1 || !wanted) return UnmergedParts(job);
  const absl::StatusOr<std::vector<Part>> merged =
      job.groups_size() > kMostMergedGroups ? absl::FailedPreconditionError("there are too many")
                                            : MergeGroups(job, report);
  if (merged.ok()) return *merged;
  if (home.form != NewForm::kJob) return UnmergedParts(job);
  ReportUnmerged(merged.status(), report);
  return {};
}

}  // namespace

void LeaveOperator(v1::Job& job, const NewHome& home, Report& report) {
  const int errors = report.error_count();
  const absl::string_view type = OperatorKindOf(job)->type;
  AttachSiteRuntime(home.context, job, report);
  Expectations given = TakeExpectations(job, report);
  if (report.error_count() > errors) return;
  for (int i = 0; i < job.groups_size(); ++i) {
    if (ReplicasOf(job.groups(i)) > 0) continue;
    return report.Add(Code::kUnsupported, JoinPath(GroupField(i), "replicas"),
                      "only the operator takes a group without pods", "remove the group");
  }
  ReportPodNames(job, report);
  if (given.mpi) return RunLauncherUnderRuntime(given, home, job, report);
  WaitForWorkers(given, job, report);
  Node rule = SuccessRuleOf(given, job);
  const std::vector<Part> parts = ChooseGroups(given, home, job, report);
  if (parts.empty()) return;
  CarryOutcome(std::move(rule), home, job, report);
  if (given.restarts_together) ReportLoneRestarts(home, job, report);
  std::vector<std::string> hosts = home.name_pods(job);
  if (PodCountOf(job) > kMostNamedPods) hosts.clear();
  if (PodCountOf(job) == 1) hosts = {"localhost"};
  Provide(given, parts, hosts, job, report);
  report.Add(
      Code::kEnvironmentEmulated, GroupField(0),
      absl::StrCat("the pods get the variables that a ", type, "'s operator would give them"));
}

void ForgetOperator(v1::Job& job, Report& report) {
  // The job's own fields say all that it needs, so only the native settings count.
  v1::Job copy = job;
  Node spec = NativeSpecOf(job);
  OperatorKindOf(job)->expect(copy, spec, report);
  DropWorkloadSettings(std::move(spec), job, report);
  RemoveKindSpellings(job);
}

void DropWorkloadSettings(Node spec, v1::Job& job, Report& report) {
  Node lifetime = Extract(spec, kLifetimeKey);
  if (Node* policy = spec.Find("runPolicy"); policy != nullptr && lifetime.is_null())
    lifetime = Extract(*policy, kLifetimeKey);
  ReportSettingsIn(spec, "", report);
  SetNativeSpec(lifetime.is_null() ? Node::Map() : pod::MapOf(kLifetimeKey, std::move(lifetime)),
                job);
}

std::vector<std::string> PodNamesOnNodes(const v1::Job& job, const BackendTraits& target,
                                         const Context& context) {
  const auto* site = dynamic_cast<const batch::Site*>(context.section);
  const launch::ContainerRuntime runtime =
      site == nullptr ? launch::ContainerSettings().runtime : site->containers.runtime;
  if (!target.allocates_nodes() || runtime == launch::ContainerRuntime::kPyxis ||
      runtime == launch::ContainerRuntime::kNone || job.groups_size() > kMostMergedGroups ||
      PodCountOf(job) > kMostNamedPods) {
    return {};
  }
  std::vector<std::string> names;
  for (int i = 0; i < job.groups_size(); ++i) {
    for (int64_t rank = 0; rank < ReplicasOf(job.groups(i)); ++rank)
      names.push_back(absl::StrCat(launch::HostNameStem(job, i), "-", rank));
  }
  return names;
}

}  // namespace jobglot::kubernetes
