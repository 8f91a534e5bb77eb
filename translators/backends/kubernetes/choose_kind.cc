// Readies a job for the kind that the request or the profile asks for. The writer then goes by the
// job's spellings.
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/backend.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/leave_operator.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/training_runtime.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/profile.h"
#include "translators/core/references.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/emit.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/server_fields.h"
#include "translators/kube/site_defaults/section.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

// The job's kind, as one of pod::kKindChoices.
absl::string_view PresentChoiceOf(const v1::Job& job) {
  if (const OperatorKind* kind = OperatorKindOf(job)) return kind->choice;
  if (!IsJobSet(job)) return "job";
  return HasSpelling(job, kOwnRuntime) ? "trainjob" : "jobset";
}

// A profile's kind is for jobs with several pods that work together, and have no kind yet.
absl::string_view WantedChoiceOf(const v1::Job& job, const Context& context) {
  if (!context.variant.empty()) return context.variant;
  const auto* section = SectionOf<site_defaults::Section>(context.profile, pod::kManager);
  const bool has_kind =
      IsReadFrom(job, pod::kManager) || OperatorKindOf(job) != nullptr || HasSpelling(job, kJobSet);
  if (section == nullptr || has_kind || PodCountOf(job) < 2 || job.has_schedule() ||
      job.kind() == v1::JOB_KIND_SERVICE)
    return "";
  const bool takes_any_groups = section->kind == "trainjob" || section->kind == "volcano";
  return job.groups_size() == 1 || takes_any_groups ? section->kind : absl::string_view();
}

bool IsJobSetChoice(absl::string_view choice) { return choice == "jobset" || choice == "trainjob"; }

void AddKindSpellings(absl::string_view choice, bool rename, v1::Job& job, Report& report) {
  EraseIf(*job.mutable_spellings(), [](const std::string& each) {
    return each == kJobSet || each == kBarePod || each == kOwnService;
  });
  if (choice == "job") return;
  job.add_spellings(IsJobSetChoice(choice) ? std::string(kJobSet)
                                           : SpellingOf(*FindOperatorKind(choice)));
  if (choice != "trainjob") return;
  job.add_spellings(std::string(kOwnRuntime));
  if (rename) NameTrainerPods(job, report);
}

// The DNS names of the pods of a Job or a JobSet, unless the cluster chooses part of them.
std::vector<std::string> KnownPodNames(const v1::Job& job, absl::string_view choice) {
  if ((choice != "job" && !IsJobSetChoice(choice)) || pod::GeneratesName(job) || job.has_array())
    return {};
  const Layout layout = LayoutOf(job);
  const std::string hosts =
      (IsJobSet(job) ? JobSetFactsOf(layout) : FactsOf(layout))[v1::FACT_ALL_HOSTS].text;
  return absl::StrSplit(hosts, ',');
}

// The downward API would give empty text for a label or an annotation that nothing sets any more.
void ReportOperatorsLabels(absl::string_view choice, const v1::Job& job, Report& report) {
  const auto check = [&](const auto& holder, const std::string& field) {
    const std::string natives = document::ToCompactJson(pod::NativeNode(holder, pod::kManager));
    for (const absl::string_view start :
         {"training.kubeflow.org/", "volcano.sh/", "jobset.sigs.k8s.io/"}) {
      if (!absl::StrContains(natives, absl::StrCat("['", start)) ||
          (absl::StartsWith(start, "jobset") && IsJobSetChoice(choice)))
        continue;
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
                 absl::StrCat("this reads the pod's ", start,
                              "..., which only the job's present kind sets"),
                 "state the value, or take it from the operator's variables");
    }
  };
  for (int i = 0; i < job.groups_size(); ++i) check(job.groups(i), GroupField(i));
  ForEachContainer(job,
                   [&](const v1::Container& each, ContainerId id) { check(each, id.Field()); });
}

// The custom kinds take each variable only once. The last one counts, unless another variable
// refers to an earlier one.
void DropRepeatedVariables(v1::Container& container, ContainerId id, Report& report) {
  absl::flat_hash_map<std::string, int> left;
  for (const v1::EnvVar& variable : container.env()) ++left[variable.name()];
  absl::flat_hash_set<std::string> dropped;
  EraseIf(*container.mutable_env(), [&](const v1::EnvVar& variable) {
    for (const TextPiece& piece : SplitReferences(variable.value())) {
      if (!container.expand_references() || !piece.is_reference || !dropped.contains(piece.text))
        continue;
      report.Add(Code::kConflict, id.Field("env"),
                 absl::StrCat("this kind takes the variable ", Quoted(piece.text),
                              " only once, and both of its values are in use"),
                 "give the first another name");
    }
    if (--left[variable.name()] == 0 || variable.has_native()) {
      dropped.erase(variable.name());
      return false;
    }
    dropped.insert(variable.name());
    return true;
  });
}

void LeaveOperatorFor(absl::string_view choice, const BackendTraits& target, const Context& context,
                      v1::Job& job, Report& report) {
  const bool from_torch = OperatorKindOf(job) == &PyTorchJobKind();
  const NewForm form = choice == "job"                             ? NewForm::kJob
                       : choice == "jobset" || choice == "volcano" ? NewForm::kAnyGroups
                                                                   : NewForm::kFewGroups;
  const auto name_pods = [&](v1::Job& shaped) {
    AddKindSpellings(choice, /*rename=*/true, shaped, report);
    return KnownPodNames(shaped, choice);
  };
  ReportOperatorsLabels(choice, job, report);
  LeaveOperator(job, {form, target, context, name_pods}, report);
  // A plain kind whose pods need no wrapper does without the JOBGLOT_ variables.
  const auto needs_facts = [](const v1::Container& each) { return Mentions(each, "JOBGLOT_"); };
  if (OperatorKindOf(job) != nullptr || AnyContainer(job, needs_facts)) SetWrittenFor("", job);
  if (!from_torch || choice != "trainjob" || job.groups_size() > 1) return;
  job.add_spellings(std::string(kTorchPolicy));
  report.Add(Code::kConverted, GroupField(0),
             "Trainer sets torchrun's PET_ variables for a fixed number of nodes, and the "
             "PyTorchJob's other variables are written out");
}

// A Service that selects the pods by their Job's name would find none. A headless one only gave
// them their DNS names, which the new kind does itself.
void DropOwnService(v1::Job& job, Report& report) {
  for (int i = 0; i < job.groups_size(); ++i) {
    pod::EditFragment(*job.mutable_groups(i)->mutable_native_configs(), {"spec"}, [&](Node& spec) {
      if (!spec.Erase("subdomain")) return;
      report.Add(Code::kConverted, JoinPath(pod::NativeField(GroupField(i)), "spec.subdomain"),
                 "the new kind gives its pods a subdomain of its own");
    });
  }
  int index = 0;
  EraseIf(*job.mutable_companions(), [&](const v1::Companion& companion) {
    const std::string field = JoinPath("", "companions", index++);
    const Node object = document::FromStruct(companion.object());
    const Node& selector = Below(object, {"spec", "selector"});
    if (object.TextAt("kind") != "Service" || job.name().empty() ||
        (selector.TextAt("job-name") != job.name() &&
         selector.TextAt(pod::kJobNameLabel) != job.name()))
      return false;
    if (Below(object, {"spec"}).TextAt("clusterIP") == "None") {
      report.Add(Code::kConverted, field,
                 "the new kind names its pods itself, so this is left out");
      return true;
    }
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
               "this Service selects the pods of a Job, and finds none of the new kind",
               "select them by a label of your own");
    return false;
  });
}

// For a job whose kind has no operator, or that needs nothing of it.
void LeavePlainKind(absl::string_view choice, v1::Job& job, Report& report) {
  const bool was_set = OperatorKindOf(job) == nullptr && IsJobSet(job);
  const bool stays_set = was_set && IsJobSetChoice(choice);
  if (OperatorKindOf(job) != nullptr) {
    ForgetOperator(job, report);
  } else if (!stays_set) {
    if (UsesOperator(job)) {
      CarryPodNames(job, /*has_index=*/IsJobSetChoice(choice) || choice == "job", report);
      SetWrittenFor("", job);
    }
    if (!was_set) DropOwnService(job, report);
    pod::MoveNativesToFields(job);
    DropWorkloadSettings(NativeSpecOf(job), job, report);
  }
  RemoveKindSpellings(job);
  AddKindSpellings(choice, /*rename=*/!stays_set, job, report);
}

// A workload that could not be read would be written as it is, and not as the kind that was asked
// for.
void ReportUnreadWorkloads(const v1::Job& job, Report& report) {
  for (int i = 0; i < job.companions_size(); ++i) {
    const Node object = document::FromStruct(job.companions(i).object());
    const absl::string_view kind = object.TextAt("kind");
    const absl::string_view version = object.TextAt("apiVersion");
    if (pod::FindKind(version, kind) == nullptr &&
        !(absl::StartsWith(version, "kubeflow.org/") && absl::EndsWith(kind, "Job")))
      continue;
    report.Add({Code::kNativeNotApplied, v1::IMPACT_RESULT}, JoinPath("", "companions", i),
               absl::StrCat("this ", Quoted(kind), " was not read as a job, so it keeps its kind"),
               "take it out of the file");
  }
}

void AdoptKind(absl::string_view choice, bool wants_gang, v1::Job& job, Report& report) {
  const OperatorKind* kind = FindOperatorKind(choice);
  if (kind == nullptr) return;
  Node spec = NativeSpecOf(job);
  if (kind->adopt != nullptr) kind->adopt(job, spec);
  if (choice == "trainjob") {
    if (spec.Erase(kLifetimeKey)) {
      report.Add({Code::kNativeNotApplied, v1::IMPACT_NONE}, NativeSpecField(kLifetimeKey),
                 "a TrainJob stays until it is deleted");
    }
    // Kueue admits a job whole, and then the cluster needs no other scheduler.
    wants_gang &= job.queue().empty();
  }
  SetNativeSpec(std::move(spec), job);
  if (wants_gang && PodCountOf(job) > 1) job.add_spellings(std::string(kGangSpelling));
}

}  // namespace

void ChooseKind(v1::Job& job, const BackendTraits& target, const Context& context, Report& report) {
  if (!context.variant.empty()) ReportUnreadWorkloads(job, report);
  const absl::string_view choice = WantedChoiceOf(job, context);
  if (choice.empty() || choice == PresentChoiceOf(job)) return;
  const int errors = report.error_count();
  if (choice != "job") CheckRunsOnce(job, choice, report);
  if (report.error_count() > errors) return;
  const bool uses_operator = OperatorKindOf(job) != nullptr && UsesOperator(job);
  if (choice == "job" && job.groups_size() > 1 && !uses_operator) {
    return report.Add(Code::kUnsupported, "groups",
                      "a Job has one kind of pod, and this job has several groups",
                      "use kubernetes:jobset");
  }
  // A job that comes from an operator has already said whether its pods start together.
  const bool wants_gang = !uses_operator || choice != "trainjob" || HasSpelling(job, kGangSpelling);
  uses_operator ? LeaveOperatorFor(choice, target, context, job, report)
                : LeavePlainKind(choice, job, report);
  AdoptKind(choice, wants_gang, job, report);
  if (choice == "job") return;
  ForEachMutableContainer(
      job, [&](v1::Container& each, ContainerId id) { DropRepeatedVariables(each, id, report); });
}

}  // namespace jobglot::kubernetes
