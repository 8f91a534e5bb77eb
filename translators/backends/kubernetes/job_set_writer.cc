#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kubernetes/job_set.h"
#include "translators/backends/kubernetes/job_spec.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/pod_template.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

void WriteSuccessPolicy(const v1::Job& job, const Layout& layout, Node& spec) {
  Node targets = Node::List();
  for (int i = 0; i < job.groups_size(); ++i) {
    if (!job.groups(i).auxiliary()) targets.Append(Node::String(layout.parts[i].name));
  }
  if (std::ssize(targets.children()) == job.groups_size()) return;
  Node& policy = spec.Add("successPolicy", Node::Map());
  if (pod::FindNative(job.native_configs(), {"spec", "successPolicy", "operator"}) == nullptr) {
    policy.Add("operator", "All");
  }
  policy.Add("targetReplicatedJobs", std::move(targets));
}

Node SizedJobSpec(const v1::TaskGroup& group, const ReplicatedJob& part) {
  Node spec = Node::Map();
  if (!HasSpelling(group, kImpliedMode)) spec.Add("completionMode", "Indexed");
  if (!HasSpelling(group, kImpliedCompletions)) spec.Add("completions", Node::Int(part.pods));
  if (!HasSpelling(group, kImpliedParallelism) || part.pods > 1) {
    spec.Add("parallelism", Node::Int(part.pods));
  }
  return spec;
}

void ReportExposedPorts(const v1::Job& job, Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    for (int i = 0; i < container.ports_size(); ++i) {
      if (!container.ports(i).expose()) continue;
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE},
                 JoinPath(JoinPath(id.Field(), "ports", i), "expose"),
                 "the JobSet's own Service has the job's name, and leads to the pods of all groups",
                 "reach the pod under its own name, or add a Service as a companion");
    }
  });
}

// The controller adds these itself, and refuses a pod that has them already.
void RemoveClaimedVolumes(const absl::flat_hash_set<std::string>& templates, Node& pods) {
  Node* spec = pods.Find("spec");
  if (spec == nullptr || templates.empty()) return;
  EraseChildren(*spec, "volumes", [&](const Node& volume) {
    return templates.contains(volume.TextAt("name")) &&
           volume.Find("persistentVolumeClaim") != nullptr;
  });
}

// Returns whether the item is to stay.
bool FitItem(Node& item, const ReplicatedJob* part, const std::string& field, Report& report) {
  Node* job_spec = NodeAt(item, {"template", "spec"});
  if (part == nullptr) {
    const bool whole = job_spec != nullptr && job_spec->Find("template") != nullptr;
    if (whole || item.TextAt("name").empty()) return true;
    report.Add(Code::kNativeNotApplied, field,
               absl::StrCat("no group is called ", Quoted(item.TextAt("name"))),
               "give this item the name of its group, or remove it");
    return false;
  }
  item.Set("name", Node::String(part->name));
  const int64_t stated = IntegerAt(item, {"template", "spec", "parallelism"});
  if (stated <= 0 || stated == part->pods) return true;
  report.Add(Code::kNativeNotApplied, JoinPath(field, "template.spec.parallelism"),
             absl::StrCat("the group's ", part->replicas(),
                          " replicas run as one Job, not as Jobs of ", stated),
             "make the replicas a multiple of this number, and ask for no rank");
  job_spec->Erase("parallelism");
  return true;
}

}  // namespace

Node WriteJobSetSpec(const v1::Job& job, const Layout& layout, Node& metadata, Report& report) {
  Node spec = Node::Map();
  pod::WriteSuspend(job, spec);
  WriteSuccessPolicy(job, layout, spec);
  WriteJobSetFailurePolicy(job, layout, spec, report);
  ReportExposedPorts(job, report);
  Node shared = Node::Map();
  pod::WriteQueueing(job, metadata, shared, report);
  pod::WriteTimeLimit(job, shared, report);
  const pod::Facts facts = JobSetFactsOf(layout);
  const absl::flat_hash_set<std::string> claims =
      ClaimTemplateNames(pod::NativeAt(job.native_configs(), {"spec", "volumeClaimPolicies"}));
  Node& list = spec.Add("replicatedJobs", Node::List());
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    const ReplicatedJob& part = layout.parts[i];
    if (!group.name().empty()) {
      pod::ReportRenamed("group's name", group.name(), part.name, JoinPath(GroupField(i), "name"),
                         report);
    }
    Node job_spec = SizedJobSpec(group, part);
    Node pod_spec = shared;
    WriteGroupRetries(job, layout, i, job_spec, pod_spec, report);
    if (job.has_deadline()) {
      job_spec.Add("activeDeadlineSeconds", Node::Int(job.deadline().seconds()));
    }
    const bool lists_hosts = CountUses(group, v1::FACT_HOSTS) > 0 && report.room() > 0;
    const size_t longest = lists_hosts ? kMaxArgumentBytes : 0;
    Node pods = pod::WriteTemplate(job, i, GroupFactsOf(facts, part, layout, longest), Node::Map(),
                                   std::move(pod_spec), report);
    RemoveClaimedVolumes(claims, job_spec.Add("template", std::move(pods)));
    Node& item = list.Append(pod::MapOf("name", part.name));
    item.Add("replicas", Node::Int(part.jobs));
    item.Add("template", pod::MapOf("spec", std::move(job_spec)));
  }
  return spec;
}

pod::NativeConfigs FitJobSetConfigs(const v1::Job& job, const Layout& layout, Report& report) {
  const auto* list = pod::FindNative(job.native_configs(), {"spec", "replicatedJobs"});
  if (list == nullptr || !list->has_list_value()) return job.native_configs();
  absl::flat_hash_map<absl::string_view, const ReplicatedJob*> parts;
  for (int i = 0; i < job.groups_size(); ++i) {
    parts[layout.parts[i].name] = &layout.parts[i];
    if (!job.groups(i).name().empty()) parts[job.groups(i).name()] = &layout.parts[i];
  }
  Node fragment = pod::NativeNode(job, pod::kManager);
  Node& items = fragment.At("spec").At("replicatedJobs");
  int index = 0;
  for (Node& item : std::exchange(items.children(), {})) {
    const auto found = parts.find(item.TextAt("name"));
    const std::string field = JoinPath(pod::NativeField(""), "spec.replicatedJobs", index++);
    if (FitItem(item, found == parts.end() ? nullptr : found->second, field, report)) {
      items.Append(std::move(item));
    }
  }
  pod::NativeConfigs configs;
  pod::SetNative(fragment, pod::kManager, configs);
  return configs;
}

}  // namespace jobglot::kubernetes
