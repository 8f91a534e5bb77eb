#include "translators/kube/status/workloads.h"

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/array.h"
#include "translators/document/parse.h"
#include "translators/kube/status/pods.h"
#include "translators/status/statuses.h"

namespace jobglot::kube_status {
namespace {

using document::Node;
using status::NumberAt;
using status::State;

// The first of these that is true is the workload's state. The kinds spell them alike.
constexpr auto kConditions = std::to_array<State>({
    {"Failed", v1::PHASE_FAILED},
    {"Complete", v1::PHASE_SUCCEEDED},
    {"Completed", v1::PHASE_SUCCEEDED},
    {"Succeeded", v1::PHASE_SUCCEEDED},
    {"Suspended", v1::PHASE_SUSPENDED},
    {"Running", v1::PHASE_RUNNING},
    {"Restarting", v1::PHASE_RUNNING},
    {"FailureTarget", v1::PHASE_RUNNING},
    {"SuccessCriteriaMet", v1::PHASE_RUNNING},
});

constexpr auto kVolcanoStates = std::to_array<State>({
    {"", v1::PHASE_PENDING},
    {"Pending", v1::PHASE_PENDING},
    {"Running", v1::PHASE_RUNNING},
    {"Restarting", v1::PHASE_RUNNING},
    {"Completing", v1::PHASE_RUNNING},
    {"Terminating", v1::PHASE_RUNNING},
    {"Aborting", v1::PHASE_RUNNING},
    {"Aborted", v1::PHASE_SUSPENDED},
    {"Completed", v1::PHASE_SUCCEEDED},
    {"Failed", v1::PHASE_FAILED},
    {"Terminated", v1::PHASE_CANCELLED},
});

constexpr auto kRayJobStates = std::to_array<State>({
    {"", v1::PHASE_PENDING},
    {"Initializing", v1::PHASE_PENDING},
    {"Waiting", v1::PHASE_PENDING},
    {"Running", v1::PHASE_RUNNING},
    {"Retrying", v1::PHASE_RUNNING},
    {"Suspending", v1::PHASE_SUSPENDED},
    {"Suspended", v1::PHASE_SUSPENDED},
    {"Complete", v1::PHASE_SUCCEEDED},
    {"Failed", v1::PHASE_FAILED},
    {"ValidationFailed", v1::PHASE_FAILED, v1::REASON_CANNOT_START},
});

void TakeExplanation(const Node& holder, v1::JobStatus& job) {
  job.set_message(std::string(holder.TextAt("message")));
  // A PyTorchJob says so only in its message.
  if (job.phase() == v1::PHASE_FAILED &&
      (holder.TextAt("reason") == "DeadlineExceeded" ||
       absl::EndsWith(job.message(), "longer than specified deadline")))
    job.set_reason(v1::REASON_TIME_LIMIT);
}

// Whether a count in the status, or in its list of Jobs, says that a pod has started.
bool CountsStartedPods(const Node& counts) {
  const auto has_some = [&](const char* key) { return NumberAt(counts, key) > 0; };
  return absl::c_any_of(std::array{"ready", "succeeded", "failed"}, has_some) ||
         absl::c_any_of(Below(counts, {"replicatedJobsStatus"}).children(), CountsStartedPods) ||
         absl::c_any_of(Below(counts, {"jobsStatus"}).children(), CountsStartedPods);
}

std::string SelectorOf(const Node& workload) {
  return absl::StrJoin(Below(workload, {"spec", "selector", "matchLabels"}).children(), ",",
                       [](std::string* text, const Node& label) {
                         absl::StrAppend(text, label.key(), "=", label.text());
                       });
}

// Each of these sets the state and its phase, and returns when that began, if the object says.

int64_t ReadConditions(const Node& object, status::Collector& out, v1::JobStatus& job) {
  for (const State& each : kConditions) {
    const Node& condition = TrueCondition(object, each.name);
    if (condition.is_null()) continue;
    out.SetState(kConditions, each.name, object.line(), job);
    TakeExplanation(condition, job);
    return TimeAt(condition, "lastTransitionTime", out);
  }
  job.set_phase(Below(object, {"spec", "suspend"}).as_bool()   ? v1::PHASE_SUSPENDED
                : CountsStartedPods(Below(object, {"status"})) ? v1::PHASE_RUNNING
                                                               : v1::PHASE_PENDING);
  return 0;
}

int64_t ReadJob(const Node& object, status::Collector& out, v1::JobStatus& job) {
  // The pods then get none of Kubernetes' own labels.
  if (Below(object, {"spec", "manualSelector"}).as_bool()) job.set_pod_selector(SelectorOf(object));
  return ReadConditions(object, out, job);
}

int64_t ReadVolcanoJob(const Node& object, status::Collector& out, v1::JobStatus& job) {
  const Node& state = Below(object, {"status", "state"});
  out.SetState(kVolcanoStates, state.TextAt("phase"), object.line(), job);
  // Its own policy for a failed pod has then ended it.
  if (job.state() == "Terminated" && NumberAt(Below(object, {"status"}), "failed") > 0)
    job.set_phase(v1::PHASE_FAILED);
  TakeExplanation(state, job);
  return TimeAt(state, "lastTransitionTime", out);
}

int64_t ReadRayJob(const Node& object, status::Collector& out, v1::JobStatus& job) {
  const Node& state = Below(object, {"status"});
  out.SetState(kRayJobStates, state.TextAt("jobDeploymentStatus"), object.line(), job);
  // A RayJob is also complete if its job was stopped or, in older releases, has failed.
  if (job.state() == "Complete" && state.TextAt("jobStatus") == "STOPPED")
    job.set_phase(v1::PHASE_CANCELLED);
  if (job.state() == "Complete" && state.TextAt("jobStatus") == "FAILED")
    job.set_phase(v1::PHASE_FAILED);
  if (job.phase() == v1::PHASE_FAILED && state.TextAt("jobStatus") == "FAILED")
    job.set_reason(v1::REASON_PROGRAM_FAILED);
  TakeExplanation(state, job);
  return TimeAt(state, "endTime", out);
}

int64_t ReadDeployment(const Node& object, status::Collector& /*out*/, v1::JobStatus& job) {
  job.set_phase(NumberAt(Below(object, {"spec"}), "replicas") == 0         ? v1::PHASE_SUSPENDED
                : NumberAt(Below(object, {"status"}), "readyReplicas") > 0 ? v1::PHASE_RUNNING
                                                                           : v1::PHASE_PENDING);
  job.set_pod_selector(SelectorOf(object));
  return 0;
}

int64_t ReadCronJob(const Node& object, status::Collector& /*out*/, v1::JobStatus& job) {
  job.set_phase(!Below(object, {"status", "active"}).empty()   ? v1::PHASE_RUNNING
                : Below(object, {"spec", "suspend"}).as_bool() ? v1::PHASE_SUSPENDED
                                                               : v1::PHASE_PENDING);
  return 0;
}

struct KindRule {
  // As it starts an ID.
  absl::string_view kind;
  // The label that has the workload's name on its pods.
  absl::string_view pod_label;
  int64_t (*read)(const Node& object, status::Collector& out, v1::JobStatus& job) = ReadConditions;
};

constexpr auto kKindRules = std::to_array<KindRule>({
    {"job.batch", "job-name", ReadJob},
    {"jobset.jobset.x-k8s.io", "jobset.sigs.k8s.io/jobset-name"},
    {"trainjob.trainer.kubeflow.org", "jobset.sigs.k8s.io/jobset-name"},
    {"pytorchjob.kubeflow.org", "training.kubeflow.org/job-name"},
    {"mpijob.kubeflow.org", "training.kubeflow.org/job-name"},
    {"job.batch.volcano.sh", "volcano.sh/job-name", ReadVolcanoJob},
    // Its submitter's pod has the job's log.
    {"rayjob.ray.io", "job-name", ReadRayJob},
    {"deployment.apps", "", ReadDeployment},
    {"cronjob.batch", "", ReadCronJob},
});

struct Pod {
  const Node* object;
  v1::JobStatus status;
  bool has_owner = false;
};

bool BelongsTo(const Pod& pod, const Node& workload, const v1::JobStatus& job) {
  const auto has = [&](absl::string_view term) {
    const std::pair<std::string, std::string> label = absl::StrSplit(term, '=');
    return pod.status.labels().contains(label.first) &&
           pod.status.labels().at(label.first) == label.second;
  };
  // An earlier Job of the same name may have left pods.
  const Node& metadata = Below(*pod.object, {"metadata"});
  const Node& owners = Below(metadata, {"ownerReferences"});
  const absl::string_view owner = owners.empty()
                                      ? Below(metadata, {"labels"}).TextAt("controller-uid")
                                      : owners.children().front().TextAt("uid");
  return pod.status.namespace_() == job.namespace_() &&
         absl::c_all_of(absl::StrSplit(job.pod_selector(), ','), has) &&
         (!absl::StartsWith(job.id(), "job.batch/") || owner.empty() ||
          owner == Below(workload, {"metadata"}).TextAt("uid"));
}

// A later attempt says more than an earlier one. Of two pods that ran side by side, one that met a
// limit says more, and otherwise the one that ended first or, before the end, that has a reason.
bool SaysLess(const v1::JobStatus& later, const v1::JobStatus& earlier) {
  if (!status::IsFinal(later.phase())) return later.reason() == v1::REASON_UNSPECIFIED;
  const int64_t created = later.submit_time().seconds();
  if (created >= earlier.end_time().seconds() && created != earlier.submit_time().seconds())
    return false;
  const auto weight = [](const v1::JobStatus& pod) {
    return std::pair(pod.reason() > v1::REASON_PROGRAM_FAILED, -pod.end_time().seconds());
  };
  return weight(later) < weight(earlier);
}

// A job that has run out of restarts deletes its pods, and thereby ends attempts that had not
// failed.
bool WasStoppedAmidRestarts(const Pod& pod) {
  return pod.status.phase() == v1::PHASE_FAILED &&
         pod.status.reason() <= v1::REASON_PROGRAM_FAILED &&
         Below(*pod.object, {"spec"}).TextAt("restartPolicy") == "OnFailure" &&
         !Below(*pod.object, {"metadata", "deletionTimestamp"}).is_null();
}

// What the workload does not say itself. The pods are in the order of their creation.
void ExplainByPods(absl::Span<const Pod* const> pods, v1::JobStatus& job) {
  const v1::JobStatus* cause = nullptr;
  for (const Pod* each : pods) {
    const v1::JobStatus& pod = each->status;
    job.mutable_logs()->MergeFrom(pod.logs());
    if (job.phase() == v1::PHASE_PENDING && pod.has_start_time()) job.set_phase(v1::PHASE_RUNNING);
    if (pod.has_retried_exit_code()) job.set_retried_exit_code(pod.retried_exit_code());
    if (WasStoppedAmidRestarts(*each)) continue;
    if (pod.phase() == job.phase() && (cause == nullptr || !SaysLess(pod, *cause))) cause = &pod;
  }
  if (cause == nullptr || cause->phase() != job.phase()) return;
  if (cause->has_exit_code()) job.set_exit_code(cause->exit_code());
  if (job.reason() != v1::REASON_UNSPECIFIED) return;
  job.set_reason(cause->reason());
  if (!cause->message().empty()) job.set_message(cause->message());
}

// An Indexed Job lists the indices that have ended, and its pods say how.
void AddIndices(const Node& object, absl::Span<const Pod* const> pods, Report& report,
                v1::JobStatus& job) {
  std::map<int32_t, v1::ElementStatus> elements;
  std::set<int32_t> stopped;
  for (const Pod* pod : pods) {
    int32_t index = 0;
    if (!absl::SimpleAtoi(Below(*pod->object, {"metadata", "annotations"})
                              .TextAt("batch.kubernetes.io/job-completion-index"),
                          &index))
      continue;
    elements[index] = status::AsElement(index, pod->status);
    if (!Below(*pod->object, {"metadata", "deletionTimestamp"}).is_null()) stopped.insert(index);
  }
  std::set<int32_t> ended;
  for (const auto& [key, phase] :
       {std::pair{"completedIndexes", v1::PHASE_SUCCEEDED}, {"failedIndexes", v1::PHASE_FAILED}}) {
    const v1::Array listed =
        ParseIndices(Below(object, {"status"}).TextAt(key)).value_or(v1::Array());
    if (!report.Spend(SizeOf(listed) * status::kElementBytes)) return;
    for (const int32_t index : IndicesOf(listed)) {
      v1::ElementStatus& element = elements[index];
      if (element.phase() != phase) element.Clear();
      element.set_index(index);
      element.set_phase(phase);
      ended.insert(index);
    }
  }
  // An element that was only stopped with the job is not why it failed.
  const auto first_failed = absl::c_find_if(elements, [&](const auto& each) {
    return each.second.phase() == v1::PHASE_FAILED && each.second.has_exit_code() &&
           !stopped.contains(each.first);
  });
  if (job.phase() == v1::PHASE_FAILED && first_failed != elements.end()) {
    job.set_exit_code(first_failed->second.exit_code());
    if (job.reason() != v1::REASON_TIME_LIMIT) job.set_reason(first_failed->second.reason());
  }
  for (auto& [index, element] : elements) {
    // Its pod may yet be replaced.
    if (element.phase() == v1::PHASE_FAILED && !ended.contains(index) &&
        !status::IsFinal(job.phase())) {
      element.set_phase(v1::PHASE_RUNNING);
      element.clear_reason();
      element.clear_exit_code();
      element.clear_end_time();
    }
    *job.add_elements() = std::move(element);
  }
}

v1::JobStatus StatusOfWorkload(const Node& object, const KindRule& rule, absl::Span<Pod> all_pods,
                               status::Collector& out) {
  v1::JobStatus job = StatusOfObject(object);
  if (!rule.pod_label.empty()) job.set_pod_selector(absl::StrCat(rule.pod_label, "=", job.name()));
  const int64_t since = rule.read(object, out, job);
  const Node& metadata = Below(object, {"metadata"});
  // Kueue keeps a job suspended until there is quota for it.
  if (job.phase() == v1::PHASE_SUSPENDED && job.labels().contains("kueue.x-k8s.io/queue-name")) {
    job.set_phase(v1::PHASE_PENDING);
    job.set_reason(v1::REASON_RESOURCES);
  }
  std::vector<const Pod*> pods;
  for (Pod& pod : all_pods) {
    if (!BelongsTo(pod, object, job)) continue;
    pod.has_owner = true;
    pods.push_back(&pod);
  }
  ExplainByPods(pods, job);
  // Pods that have names for each other are the nodes of a job, and not an array's elements.
  if (Below(object, {"spec"}).TextAt("completionMode") == "Indexed" &&
      Below(object, {"spec", "template", "spec", "subdomain"}).is_null())
    AddIndices(object, pods, out.report(), job);
  if (job.phase() == v1::PHASE_SUCCEEDED) job.set_exit_code(0);
  const int64_t deleted = TimeAt(metadata, "deletionTimestamp", out);
  if (deleted > 0 && !status::IsFinal(job.phase())) job.set_phase(v1::PHASE_CANCELLED);
  status::SetTimes({TimeAt(metadata, "creationTimestamp", out),
                    TimeAt(Below(object, {"status"}), "startTime", out),
                    job.phase() == v1::PHASE_CANCELLED && deleted > 0 ? deleted : since},
                   job);
  return job;
}

// Whether the pod was deleted before its end, and for no reason of the cluster's. Only a pod that
// has not ended gets a time of grace.
bool WasDeletedEarly(const Pod& pod) {
  const Node& metadata = Below(*pod.object, {"metadata"});
  if (Below(metadata, {"deletionTimestamp"}).is_null()) return false;
  return !status::IsFinal(pod.status.phase()) ||
         (NumberAt(metadata, "deletionGracePeriodSeconds") > 0 &&
          pod.status.reason() <= v1::REASON_PROGRAM_FAILED);
}

void AddObjects(const Node& node, std::vector<const Node*>& objects) {
  const Node& items = node.is_list() ? node : Below(node, {"items"});
  if (!items.is_list()) return objects.push_back(&node);
  for (const Node& item : items.children()) AddObjects(item, objects);
}

std::vector<v1::JobStatus> ReadObjectStatuses(absl::string_view text, const Context& context,
                                              Report& report) {
  const std::vector<Node> documents =
      document::ParseOnce(text, context, report, document::Dialect::kKubectl)
          .value_or(std::vector<Node>());
  std::vector<const Node*> objects;
  for (const Node& each : documents) AddObjects(each, objects);
  status::Collector out(report);
  std::vector<Pod> pods;
  for (const Node* object : objects) {
    if (object->TextAt("kind") == "Pod") pods.push_back({object, StatusOfPod(*object, out)});
  }
  absl::c_stable_sort(pods, [](const Pod& a, const Pod& b) {
    return a.status.submit_time().seconds() < b.status.submit_time().seconds();
  });
  std::vector<v1::JobStatus> jobs;
  for (const Node* object : objects) {
    const std::string id = StatusOfObject(*object).id();
    const KindRule* rule = absl::c_find_if(kKindRules, [&](const KindRule& each) {
      return absl::StartsWith(id, absl::StrCat(each.kind, "/"));
    });
    if (rule != kKindRules.end()) {
      // Each workload looks at every pod.
      if (!report.Spend(std::ssize(pods))) break;
      report.Spend(jobs.emplace_back(StatusOfWorkload(*object, *rule, absl::MakeSpan(pods), out))
                       .ByteSizeLong());
    } else if (object->TextAt("kind") == "Status") {
      report.AddAt(Code::kInvalidValue, {"kind", object->line()},
                   absl::StrCat("the API server has answered with no job: ",
                                Quoted(object->TextAt("message"))),
                   "deal with that answer, and ask again");
    } else if (object->TextAt("kind").empty()) {
      report.AddAt(Code::kMissingField, {"kind", object->line()},
                   "this is not an object of Kubernetes",
                   "give the output of `kubectl get --output json`");
    } else if (object->TextAt("kind") != "Pod" &&
               !Below(*object, {"status", "conditions"}).empty()) {
      report.AddAt(Code::kStateUnknown, {"kind", object->line()},
                   absl::StrCat("no status is read for ", Quoted(id)),
                   "give only workloads and their pods");
    }
  }
  for (Pod& pod : pods) {
    if (pod.has_owner) continue;
    if (WasDeletedEarly(pod)) {
      pod.status.set_phase(v1::PHASE_CANCELLED);
      pod.status.clear_reason();
    }
    jobs.push_back(std::move(pod.status));
  }
  return jobs;
}

bool RecognizeObjects(const Sample& sample) {
  // An empty list has no objects.
  if (sample.objects.empty())
    return absl::StrContains(sample.text.substr(0, sample.text.find(':')), "apiVersion");
  return !sample.objects.front().api_version.empty();
}

}  // namespace

Statuses NewStatuses() { return {RecognizeObjects, ReadObjectStatuses}; }

}  // namespace jobglot::kube_status
