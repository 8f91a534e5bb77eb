#include "translators/backends/kuberay/operator_checks.h"

#include <array>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/string_view.h"
#include "translators/backends/kuberay/model.h"
#include "translators/core/job_fields.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

// Kueue takes 18 pod sets, of which the head and the submitter are two.
constexpr size_t kMaxQueuedWorkerGroups = 16;

struct Refusal {
  bool applies;
  absl::string_view field;
  absl::string_view message;
  absl::string_view hint;
  v1::Impact impact = v1::IMPACT_RESULT;
};

}  // namespace

void ReportRefusals(const v1::Job& job, const Node& spec, Report& report) {
  const Node& cluster = Below(spec, {"rayClusterSpec"});
  const auto& workers = Below(cluster, {"workerGroupSpecs"}).children();
  const bool selects = !Below(spec, {"clusterSelector"}).empty();
  const bool stays = !Below(spec, {"shutdownAfterJobFinishes"}).as_bool();
  const bool queued = !job.queue().empty();
  const bool retries = Below(spec, {"backoffLimit"}).as_int() > 0;
  const bool has_head = absl::c_any_of(
      workers, [](const Node& group) { return group.TextAt("groupName") == "head"; });
  constexpr absl::string_view kShutDown = "set shutdownAfterJobFinishes to true";
  constexpr absl::string_view kOwnCluster = "describe a cluster in place of clusterSelector";
  for (const Refusal& refusal : std::to_array<Refusal>({
           {job.suspended() && stays && !selects, "suspended",
            "KubeRay refuses to suspend a RayJob whose cluster outlives it", kShutDown},
           {job.suspended() && selects, "suspended",
            "KubeRay refuses to suspend a RayJob on an existing cluster", kOwnCluster},
           {retries && selects, "retries.limit", "KubeRay refuses retries on an existing cluster",
            kOwnCluster},
           {retries && spec.TextAt("submissionMode") == "InteractiveMode", "retries.limit",
            "KubeRay refuses retries in InteractiveMode", "set the limit to 0"},
           {queued && selects, "queue", "Kueue does not queue a RayJob on an existing cluster",
            kOwnCluster, v1::IMPACT_HANDLING},
           {queued && stays && !selects, "queue",
            "Kueue refuses a RayJob whose cluster outlives it", kShutDown},
           {queued && has_head, "queue", R"(Kueue refuses a worker group called "head")",
            "rename the group"},
           {queued && workers.size() > kMaxQueuedWorkerGroups, "queue",
            "Kueue refuses a RayJob with so many worker groups", "use at most 16"},
           {queued && Below(cluster, {"enableInTreeAutoscaling"}).as_bool(), "queue",
            "Kueue refuses an autoscaling RayJob unless workload slicing is on",
            "turn enableInTreeAutoscaling off, or ask whether the cluster has elastic jobs",
            v1::IMPACT_PREREQUISITE},
       })) {
    if (!refusal.applies) continue;
    // A RayJob that stays one fares as its source would.
    const v1::Impact impact = IsReadFrom(job, kKubeRay) ? v1::IMPACT_HANDLING : refusal.impact;
    report.Add({Code::kSuspiciousValue, impact}, refusal.field, std::string(refusal.message),
               std::string(refusal.hint));
  }
}

}  // namespace jobglot::kuberay
