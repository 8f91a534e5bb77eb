#include "translators/kube/kueue/admission.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::kueue {
namespace {

Verdict Judge(const Cluster& cluster, const Route& route, const std::vector<PodSet>& sets,
              v1::Admission& admission) {
  if (route.local == nullptr) {
    return {v1::ADMISSION_STATE_UNKNOWN,
            absl::StrCat("no LocalQueue of that name is loaded for the namespace ",
                         Quoted(route.name_space))};
  }
  if (route.resolved == nullptr) {
    return {
        v1::ADMISSION_STATE_UNKNOWN,
        absl::StrCat("its ClusterQueue ", Quoted(route.local->cluster_queue), " is not loaded")};
  }
  const Verdict flavors = AssignFlavors(*route.resolved, sets, admission);
  const Verdict space = CheckNamespace(cluster, route);
  const bool space_decides =
      space.state == v1::ADMISSION_STATE_NEVER || flavors.state == v1::ADMISSION_STATE_FITS;
  return space_decides ? space : flavors;
}

// Kueue resumes each suspended workload that it admits. A CronJob's `suspend` is not Kueue's.
void CheckHold(const v1::Job& job, const document::Node& workload, const Cluster* cluster,
               Report& report) {
  if (!job.suspended() || job.has_schedule() || job.kind() == v1::JOB_KIND_SERVICE ||
      pod::HasAdmissionGate(job)) {
    return;
  }
  // A manifest without the label has always had its namespace's default queue.
  const bool gets_default = cluster != nullptr && !IsReadFrom(job, pod::kManager) &&
                            RouteOf(*cluster, NamespaceOf(workload), "").local != nullptr;
  if (QueueLabelOf(workload).empty() && !gets_default) return;
  report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, "suspended",
             "the job is in a queue of Kueue, which starts it as soon as there is room",
             absl::StrCat("submit it when it is due, or hold it with the annotation ",
                          pod::kAdmissionGate, " if the cluster's Kueue has that"));
}

}  // namespace

void CheckAdmission(const v1::Job& job, const document::Node& workload, const Context& context,
                    Report& report) {
  const Cluster* cluster = ClusterOf(context);
  CheckHold(job, workload, cluster, report);
  if (cluster == nullptr) return;
  const Route route = RouteOf(*cluster, NamespaceOf(workload), QueueLabelOf(workload));
  if (route.queue.empty()) return;
  const std::vector<PodSet> sets = PodSetsOf(workload);
  if (sets.empty()) return;
  if (route.resolved != nullptr) CheckPins(job, *route.resolved, sets, report);

  v1::Admission admission;
  admission.set_job(job.name());
  admission.set_queue(route.queue);
  Verdict verdict = Judge(*cluster, route, sets, admission);
  if (verdict.state == v1::ADMISSION_STATE_FITS) {
    verdict.reason = "the queue has quota for it";
    if (const QueueStatus status = StatusOf(*cluster, route); !status.active) {
      report.Add(Code::kQueueInactive, "queue",
                 absl::StrCat(Quoted(route.queue), " admits no jobs now: ", status.message),
                 "let the job wait until it does, or choose another queue");
    }
  }
  admission.set_state(verdict.state);
  admission.set_reason(std::move(verdict.reason));
  const char* const change_it =
      job.has_array() ? "Kueue counts all elements that may run at once: lower the array's cap, or "
                        "change the job or its queue; `jobglot queues` shows what each offers"
                      : "change the job or its queue; `jobglot queues` shows what each offers";
  report.AddAdmission(std::move(admission),
                      verdict.state == v1::ADMISSION_STATE_NEVER
                          ? change_it
                          : "check the names with `jobglot queues`, and add what is missing to "
                            "--config");
}

}  // namespace jobglot::kueue
