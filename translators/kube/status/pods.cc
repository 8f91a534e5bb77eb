#include "translators/kube/status/pods.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/document/edit.h"

namespace jobglot::kube_status {
namespace {

using document::Node;

constexpr auto kPodPhases = std::to_array<status::State>({{"Pending", v1::PHASE_PENDING},
                                                          {"Running", v1::PHASE_RUNNING},
                                                          {"Succeeded", v1::PHASE_SUCCEEDED},
                                                          {"Failed", v1::PHASE_FAILED}});

// What the pod, one of its conditions or one of its containers gives as a reason.
constexpr auto kPodReasons = std::to_array<std::pair<absl::string_view, v1::Reason>>({
    {"DeadlineExceeded", v1::REASON_TIME_LIMIT},
    {"OOMKilled", v1::REASON_OUT_OF_MEMORY},
    {"Evicted", v1::REASON_PREEMPTED},
    {"Preempting", v1::REASON_PREEMPTED},
    {"PreemptionByScheduler", v1::REASON_PREEMPTED},
    {"EvictionByEvictionAPI", v1::REASON_PREEMPTED},
    {"TerminationByKubelet", v1::REASON_PREEMPTED},
    {"NodeLost", v1::REASON_NODE_LOST},
    {"DeletionByTaintManager", v1::REASON_NODE_LOST},
    {"DeletionByPodGC", v1::REASON_NODE_LOST},
    {"Unschedulable", v1::REASON_RESOURCES},
    {"SchedulingGated", v1::REASON_RESOURCES},
    {"ErrImagePull", v1::REASON_CANNOT_START},
    {"ImagePullBackOff", v1::REASON_CANNOT_START},
    {"ErrImageNeverPull", v1::REASON_CANNOT_START},
    {"InvalidImageName", v1::REASON_CANNOT_START},
    {"CreateContainerConfigError", v1::REASON_CANNOT_START},
    {"CreateContainerError", v1::REASON_CANNOT_START},
    {"RunContainerError", v1::REASON_CANNOT_START},
    {"StartError", v1::REASON_CANNOT_START},
    {"ContainerCannotRun", v1::REASON_CANNOT_START},
    {"Error", v1::REASON_PROGRAM_FAILED},
});

// The first reason that is known counts.
void TakeReason(const Node& holder, v1::JobStatus& pod) {
  const auto* known = absl::c_find_if(
      kPodReasons, [&](const auto& each) { return each.first == holder.TextAt("reason"); });
  if (known == kPodReasons.end() || pod.reason() != v1::REASON_UNSPECIFIED) return;
  pod.set_reason(known->second);
  pod.set_message(std::string(holder.TextAt("message")));
}

// A sidecar is stopped once the others have ended, so its exit code means nothing.
bool IsSidecar(const Node& pod, absl::string_view name) {
  return absl::c_any_of(Below(pod, {"spec", "initContainers"}).children(), [&](const Node& each) {
    return each.TextAt("name") == name && each.TextAt("restartPolicy") == "Always";
  });
}

// What the pod says itself, and not of a container.
void TakeOwnReason(const Node& pod, v1::JobStatus& result) {
  TakeReason(Below(pod, {"status"}), result);
  TakeReason(TrueCondition(pod, "DisruptionTarget"), result);
  for (const Node& each : Below(pod, {"status", "conditions"}).children()) {
    if (each.TextAt("type") == "PodScheduled") TakeReason(each, result);
  }
}

bool WillRestart(const Node& pod, const Node& container, const v1::JobStatus& result) {
  return !status::IsFinal(result.phase()) &&
         Below(pod, {"spec"}).TextAt("restartPolicy") != "Never" &&
         Below(pod, {"metadata", "deletionTimestamp"}).is_null() &&
         !IsSidecar(pod, container.TextAt("name"));
}

void TakeRetriedExitCode(const Node& pod, const Node& container, v1::JobStatus& result) {
  if (IsSidecar(pod, container.TextAt("name"))) return;
  const auto take = [&](absl::string_view state) {
    const int64_t code = IntegerAt(container, {state, "terminated", "exitCode"}) & 0xff;
    if (code != 0) result.set_retried_exit_code(static_cast<int32_t>(code));
  };
  take("lastState");
  if (WillRestart(pod, container, result)) take("state");
}

// Why a container of a pod that goes on is not running. One that has failed may be started again.
void TakeWaitingReason(const Node& pod, const Node& container, v1::JobStatus& result) {
  if (status::IsFinal(result.phase()) || result.reason() != v1::REASON_UNSPECIFIED) return;
  const Node& waiting = Below(container, {"state", "waiting"});
  TakeReason(waiting, result);
  if (WillRestart(pod, container, result) || waiting.TextAt("reason") == "CrashLoopBackOff")
    TakeReason(Below(container, {waiting.is_null() ? "state" : "lastState", "terminated"}), result);
}

struct ContainerEnd {
  const Node* state;
  int32_t code;
  // Zero if it is not known.
  int64_t time;
};

// The first container to fail decides, since the others may have failed only because of it.
void TakeOutcome(const std::vector<ContainerEnd>& ends, v1::JobStatus& pod) {
  if (ends.empty()) return;
  const ContainerEnd& first = *absl::c_min_element(ends, [](const auto& a, const auto& b) {
    return std::tuple(a.code == 0, a.time == 0, a.time) <
           std::tuple(b.code == 0, b.time == 0, b.time);
  });
  if (first.code != 0) TakeReason(*first.state, pod);
  if (first.code != 0 || pod.phase() == v1::PHASE_SUCCEEDED) pod.set_exit_code(first.code);
}

}  // namespace

v1::JobStatus StatusOfObject(const Node& object) {
  const Node& metadata = Below(object, {"metadata"});
  const absl::string_view version = object.TextAt("apiVersion");
  const absl::string_view group =
      absl::StrContains(version, '/') ? version.substr(0, version.find('/')) : "";
  v1::JobStatus status;
  status.set_id(absl::StrCat(absl::AsciiStrToLower(object.TextAt("kind")), group.empty() ? "" : ".",
                             group, "/", metadata.TextAt("name")));
  status.set_name(std::string(metadata.TextAt("name")));
  status.set_namespace_(std::string(metadata.TextAt("namespace")));
  for (const Node& label : Below(metadata, {"labels"}).children())
    (*status.mutable_labels())[label.key()] = label.text();
  return status;
}

const Node& TrueCondition(const Node& object, absl::string_view type) {
  static const auto* const kNone = new Node();
  for (const Node& each : Below(object, {"status", "conditions"}).children()) {
    if (each.TextAt("type") == type && absl::EqualsIgnoreCase(each.TextAt("status"), "true"))
      return each;
  }
  return *kNone;
}

int64_t TimeAt(const Node& map, absl::string_view key, status::Collector& out) {
  return out.ParseTime(absl::RFC3339_full, map.TextAt(key));
}

v1::JobStatus StatusOfPod(const Node& pod, status::Collector& out) {
  v1::JobStatus result = StatusOfObject(pod);
  const Node& state = Below(pod, {"status"});
  out.SetState(kPodPhases, state.TextAt("phase"), pod.line(), result);
  const bool is_amiss = result.phase() == v1::PHASE_PENDING || result.phase() == v1::PHASE_FAILED;
  if (is_amiss) TakeOwnReason(pod, result);
  status::Times times = {TimeAt(Below(pod, {"metadata"}), "creationTimestamp", out),
                         TimeAt(state, "startTime", out)};
  std::vector<ContainerEnd> ends;
  for (const absl::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Node& container : Below(state, {list}).children()) {
      TakeWaitingReason(pod, container, result);
      TakeRetriedExitCode(pod, container, result);
      const Node& ended = Below(container, {"state", "terminated"});
      const std::optional<int64_t> code = status::NumberAt(ended, "exitCode");
      if (!code || !status::IsFinal(result.phase()) || IsSidecar(pod, container.TextAt("name")))
        continue;
      ends.push_back(
          {&ended, static_cast<int32_t>(*code & 0xff), TimeAt(ended, "finishedAt", out)});
      times.end = std::max(times.end, ends.back().time);
    }
  }
  TakeOutcome(ends, result);
  status::SetTimes(times, result);
  if (result.has_start_time()) result.add_logs(result.name());
  return result;
}

}  // namespace jobglot::kube_status
