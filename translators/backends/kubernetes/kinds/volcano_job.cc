// Volcano's Job, in which each task is a group. The rules are those of volcano-sh/volcano, in
// pkg/controllers/job and pkg/webhooks/admission/jobs.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/volcano_expectations.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_template.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

// A pod's group is called after the job's name and its UID.
constexpr PodNaming kVolcanoNaming = {"volcano.sh/job-name", "volcano.sh/task-index",
                                      "metadata.annotations['scheduling.k8s.io/group-name']", true};
// A group's spelling: the task had no name, and has the one that the webhook would give it.
constexpr absl::string_view kUnnamedTask = "kubernetes:volcano-unnamed";
// The job's spelling: it names the queue that it would go to anyway.
constexpr absl::string_view kDefaultQueue = "kubernetes:volcano-default-queue";
// Each task lists the hosts of all.
constexpr int kMostTasks = 256;

Node OnePolicy(absl::string_view event, absl::string_view action) {
  Node list = Node::List();
  list.Append(pod::MapOf({{"event", event}, {"action", action}}));
  return list;
}

std::vector<NamedPods> TaskPodsOf(const v1::Job& job) {
  std::vector<NamedPods> pods;
  for (const v1::TaskGroup& group : job.groups()) {
    const size_t room = UsesOperator(job) ? kMaxDnsLabel : kLongestTaskName;
    const std::string name =
        group.name().empty() ? absl::StrCat("default", pods.size()) : group.name();
    pods.push_back({IsDnsLabel(name, room) ? name : ToDnsLabel(name, room), ReplicasOf(group)});
  }
  return pods;
}

void ReadTaskPolicies(absl::Span<const Cursor> tasks, v1::Job& job) {
  const auto has_policies = [](const Cursor& task) { return !task.Items("policies").empty(); };
  if (tasks.size() == 1 || absl::c_count_if(tasks, has_policies) != 1) return;
  const auto* deciding = absl::c_find_if(tasks, has_policies);
  if (!pod::TakeIf(*deciding, "policies", OnePolicy("TaskCompleted", "CompleteJob"))) return;
  for (int i = 0; i < job.groups_size(); ++i) {
    job.mutable_groups(i)->set_auxiliary(&tasks[i] != deciding);
  }
}

// Restart policies stay native unless all tasks agree. Without a policy for it, a pod that fails
// stops no other.
void ReadVolcanoRetries(const Cursor& spec, const std::vector<Cursor>& pod_specs, v1::Job& job) {
  const auto all_have = [&](absl::string_view policy) {
    return absl::c_all_of(pod_specs, [&](const Cursor& each) {
      return pod::Holds(each.At("restartPolicy"), Node::String(policy));
    });
  };
  const bool in_place = all_have("OnFailure");
  if (!in_place && !all_have("Never")) {
    for (v1::TaskGroup& group : *job.mutable_groups())
      group.add_spellings(std::string(kImpliedPolicy));
    return;
  }
  for (const Cursor& each : pod_specs) each.At("restartPolicy").For("retries").Take();
  v1::Retries& retries = *job.mutable_retries();
  if (in_place) return retries.set_in_place(true);
  const int64_t attempts = IntegerAt(spec.node(), {"maxRetry"});
  if (attempts > 0 && pod::TakeIf(spec, "policies", OnePolicy("PodFailed", "RestartJob"))) {
    retries.set_limit(spec.TakeInt32("maxRetry", "retries.limit").value_or(1) - 1);
  } else {
    retries.set_limit(0);
    retries.set_scope(v1::RETRY_SCOPE_ELEMENT);
  }
}

void ReadTask(const Cursor& task, int index, v1::TaskGroup& group) {
  if (task.node().TextAt("name").empty()) {
    task.node().Set("name", Node::String(absl::StrCat("default", index)));
    group.add_spellings(std::string(kUnnamedTask));
  }
  group.set_name(pod::TakeText(task, "name", "name"));
  if (const auto replicas = task.TakeInt32("replicas", "replicas"))
    return group.set_replicas(*replicas);
  task.At("replicas")
      .Add({Code::kSuspiciousValue, v1::IMPACT_PREREQUISITE},
           "Volcano starts no pod for a task without replicas; other kinds and managers start one",
           "add replicas");
}

void ReadVolcanoJob(const Cursor& object, v1::Job& job, SourceMap& origins) {
  const Cursor spec = object.Map("spec");
  const std::vector<Cursor> tasks = spec.Items("tasks");
  if (tasks.empty() || tasks.size() > kMostTasks) {
    return spec.At("tasks").Add(tasks.empty() ? Code::kMissingField : Code::kLimitExceeded,
                                absl::StrCat("the job must have from 1 to ", kMostTasks, " tasks"),
                                "check the list and its indentation");
  }
  spec.At("tasks").For("groups");
  for (const Cursor& task : tasks) {
    const int index = job.groups_size();
    ReadTask(task.For(GroupField(index)), index, *job.add_groups());
  }
  std::vector<Cursor> pod_specs;
  absl::c_transform(tasks, std::back_inserter(pod_specs), pod::PodSpecOf);
  if (pod::TakeIf(spec, "queue", Node::String("default"))) {
    job.add_spellings(std::string(kDefaultQueue));
  } else {
    job.set_queue(pod::TakeText(spec, "queue", "queue"));
  }
  job.set_priority_class(pod::TakeText(spec, "priorityClassName", "priority_class"));
  if (pod::TakeIf(spec, "minAvailable", Node::Int(PodCountOf(job))))
    job.add_spellings(std::string(kGangSpelling));
  if (auto limit = pod::TakeSharedDeadline(pod_specs, "time_limit"))
    *job.mutable_time_limit() = *limit;
  ReadTaskPolicies(tasks, job);
  ReadVolcanoRetries(spec, pod_specs, job);
  pod::ReadLabels(object.Map("metadata"), job);
  const Instance instance{job.name()};
  const std::vector<NamedPods> pods = TaskPodsOf(job);
  const pod::Facts shared = SharedFactsOf(job, instance, kVolcanoNaming, pods);
  for (int i = 0; i < job.groups_size(); ++i) {
    pod::ReadTemplate(tasks[i].Map("template"),
                      FactsOfPods(shared, instance, kVolcanoNaming, {pods[i]}), i, job, origins);
  }
}

// Returns the pods' restartPolicy. maxRetry counts the first attempt too.
absl::string_view WriteVolcanoRetries(const v1::Job& job, const Instance& instance, Node& spec,
                                      Report& report) {
  const v1::Retries& retries = job.retries();
  ReportRetryLosses(job, instance, report);
  const bool alone = !instance.element && retries.scope() == v1::RETRY_SCOPE_ELEMENT;
  if (retries.in_place() && !retries.has_limit()) {
    if (alone) report.Add(Code::kConverted, "retries.scope", "there is no limit to count against");
    return "OnFailure";
  }
  if (alone && retries.limit() == 0 && !retries.in_place()) return "Never";
  if (!job.has_retries() && UsesOperator(job)) return "";
  for (const auto& [field, differs] :
       {std::pair{"retries.in_place", retries.in_place()}, {"retries.scope", alone}}) {
    if (!differs) continue;
    report.Add(Code::kBehaviorDiffers, field,
               "Volcano limits only the restarts of the whole job, so all pods start again",
               "unset retries.in_place and retries.scope, or use kubernetes:job");
  }
  spec.Add("maxRetry", Node::Int(std::min<int64_t>(int64_t{retries.limit()} + 1,
                                                   std::numeric_limits<int32_t>::max())));
  spec.Add("policies", OnePolicy("PodFailed", "RestartJob"));
  return "Never";
}

void WriteVolcanoQueueing(const v1::Job& job, Node& spec, Report& report) {
  // The labels for Kueue are made only to have the names checked.
  Node checked = Node::Map();
  Node pod_spec = Node::Map();
  pod::WriteQueueing(job, checked, pod_spec, report);
  const Node& labels = Below(checked, {"labels"});
  pod::AddText(spec, "queue",
               job.queue().empty() && HasSpelling(job, kDefaultQueue)
                   ? "default"
                   : labels.TextAt(pod::kQueueLabel));
  pod::AddText(spec, "priorityClassName",
               absl::StrCat(pod_spec.TextAt("priorityClassName"),
                            labels.TextAt("kueue.x-k8s.io/priority-class")));
  if (job.queue() == "default")
    report.Add(Code::kConverted, "queue", "this is where Volcano puts any job");
  if (!job.has_suspended()) return;
  report.Add(job.suspended() ? Finding(Code::kFieldDropped, v1::IMPACT_RESULT) : Code::kConverted,
             "suspended", "Volcano's Job cannot be submitted on hold", "apply it when it is due");
}

void WriteVolcanoLimits(const v1::Job& job, Node& pod_spec, Report& report) {
  pod::WriteTimeLimit(job, pod_spec, report);
  if (!job.has_deadline()) return;
  const int64_t seconds =
      std::min<int64_t>(job.deadline().seconds(), std::numeric_limits<int32_t>::max());
  if (!job.has_time_limit()) pod_spec.Add("activeDeadlineSeconds", Node::Int(seconds));
  report.Add(job.has_time_limit() ? Code::kFieldDropped : Code::kBehaviorDiffers, "deadline",
             "Volcano's Job has no deadline, and only each attempt can have a time limit",
             "use time_limit");
}

void WriteVolcanoJob(const v1::Job& job, const Instance& instance, Node& object, Report& report) {
  if (job.groups_size() > kMostTasks) {
    return report.Add(Code::kLimitExceeded, "groups",
                      absl::StrCat("Volcano's Job is written with at most ", kMostTasks, " tasks"),
                      "use replicas for groups that are alike");
  }
  pod::WriteLabels(job.labels(), job.annotations(), "", object.At("metadata"), report);
  Node spec = Node::Map();
  if (HasSpelling(job, kGangSpelling)) spec.Add("minAvailable", Node::Int(PodCountOf(job)));
  WriteVolcanoQueueing(job, spec, report);
  const absl::string_view policy = WriteVolcanoRetries(job, instance, spec, report);
  Node shared_spec = Node::Map();
  WriteVolcanoLimits(job, shared_spec, report);
  const std::vector<NamedPods> pods = TaskPodsOf(job);
  const pod::Facts shared = SharedFactsOf(job, instance, kVolcanoNaming, pods);
  const int deciding = DecidingGroupOf(job);
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    ReportGroupName(job, i, pods[i].role, report);
    Node task = pod::MapOf("name", pods[i].role);
    if (group.has_replicas() || pods[i].count != 1 || !UsesOperator(job))
      task.Add("replicas", Node::Int(pods[i].count));
    if (i == deciding) task.Add("policies", OnePolicy("TaskCompleted", "CompleteJob"));
    if (group.auxiliary() && deciding < 0) {
      report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, JoinPath(GroupField(i), "auxiliary"),
                 "Volcano can end a job with one task, but not once several have ended",
                 "make all groups but one auxiliary, or use kubernetes:jobset");
    }
    Node pod_spec = shared_spec;
    if (job.has_retries() || !HasSpelling(group, kImpliedPolicy))
      pod::AddText(pod_spec, "restartPolicy", policy);
    task.Add("template",
             pod::WriteTemplate(job, i, FactsOfPods(shared, instance, kVolcanoNaming, {pods[i]}),
                                Node::Map(), std::move(pod_spec), report));
    spec.At("tasks").Append(std::move(task));
  }
  object.Add("spec", std::move(spec));
}

void FinishVolcanoJob(const v1::Job& job, Node& object, Report& /*report*/) {
  const absl::Span<Node> tasks = ChildrenAt(object.At("spec"), "tasks");
  for (int i = 0; i < job.groups_size() && std::cmp_less(i, tasks.size()); ++i) {
    if (HasSpelling(job.groups(i), kUnnamedTask) &&
        tasks[i].TextAt("name") == absl::StrCat("default", i))
      tasks[i].Erase("name");
  }
}

// The plugin gives the pods their DNS names. Its network policy would keep other clients out.
void AdoptAsVolcanoJob(v1::Job& /*job*/, Node& spec) {
  spec.Set("schedulerName", Node::String("volcano"));
  const std::array<absl::string_view, 2> flags = {"--publish-not-ready-addresses=true",
                                                  "--disable-network-policy=true"};
  spec.At("plugins").Set("svc", Node::StringList(flags));
}

}  // namespace

const OperatorKind& VolcanoJobKind() {
  static constexpr OperatorKind kKind = {.choice = "volcano",
                                         .type = "VolcanoJob",
                                         .id_path = kVolcanoNaming.id_path,
                                         .read = ReadVolcanoJob,
                                         .write = WriteVolcanoJob,
                                         .finish = FinishVolcanoJob,
                                         .adopt = AdoptAsVolcanoJob,
                                         .expect = ExpectOfVolcanoJob};
  return kKind;
}

}  // namespace jobglot::kubernetes
