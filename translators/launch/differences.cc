#include "translators/launch/differences.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "absl/strings/str_cat.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"

namespace jobglot::launch {
namespace {

// The default backoffLimit. Nobody chose it, so a change in how it is counted is only a note.
constexpr int kKubernetesDefaultRetries = 6;

void ReportService(const v1::Job& job, Report& report) {
  report.Add(Code::kBehaviorDiffers, "kind",
             "the service becomes a job that restarts its containers, and ends for good at the "
             "queue's time limit",
             "submit it again then, or choose a queue without a limit");
  if (job.retries().limit() > 0) {
    report.Add(Code::kFieldDropped, "retries.limit", "a service is restarted without limit",
               "remove the limit, or make it a batch job");
  }
}

void ReportRetries(const v1::Job& job, Report& report) {
  const int limit = job.retries().limit();
  const Code code = limit == kKubernetesDefaultRetries ? Code::kConverted : Code::kBehaviorDiffers;
  if (limit > 0 && job.has_time_limit()) {
    report.Add(code, "time_limit",
               "all attempts share the time limit, and none follows one that reaches it",
               "raise the limit to cover the retries, or allow none");
  }
  const bool several_groups = job.groups_size() > 1;
  if (RetryScopeOf(job) != v1::RETRY_SCOPE_JOB) {
    if (several_groups) {
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "retries.scope",
                 "a replica that has used up its retries stops all groups",
                 "submit groups that are independent as separate jobs");
    }
  } else if (job.has_array() && SizeOf(job.array()) > 1) {
    report.Add(code, "retries.scope",
               limit == 0 ? "an array element that fails does not stop the others"
                          : absl::StrCat("each array element has its own ", limit,
                                         " retries, and one that fails does not stop the others"),
               "count retries for each element, as backoffLimitPerIndex does");
  } else if (limit > 0 && limit < std::numeric_limits<int32_t>::max() && !RetriesAllGroups(job) &&
             (several_groups || ShapeOf(job.groups(0)).replicas > 1)) {
    report.Add(code, "retries.scope",
               absl::StrCat("each replica has its own ", limit, " retries, not a share of them"),
               "count retries for each replica, as backoffLimitPerIndex does");
  }
}

void ReportPorts(const v1::Container& container, ContainerId id, Report& report) {
  for (int i = 0; i < container.ports_size(); ++i) {
    const std::string field = id.Field(JoinPath("", "ports", i));
    if (container.ports(i).expose()) {
      report.Add(Code::kFieldDropped, field,
                 "no name or address leads to this port: there is nothing like a Service",
                 "connect to the port on the node that runs the job");
    } else {
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, field,
                 "the program listens on the node's own network, where the port must be free",
                 "set placement.exclusive, or remove the port if nothing uses it");
    }
  }
}

}  // namespace

bool RetriesAllGroups(const v1::Job& job) {
  return job.groups_size() > 1 && job.kind() != v1::JOB_KIND_SERVICE &&
         RetryScopeOf(job) == v1::RETRY_SCOPE_JOB && !job.retries().in_place();
}

void ReportGrace(const v1::TaskGroup& group, int index, const Manager& manager, bool supervised,
                 Report& report) {
  if (!group.has_termination_grace()) return;
  const std::string field = JoinPath(GroupField(index), "termination_grace");
  if (GraceOf(group) > kUsualGraceSeconds) {
    report.Add(
        Code::kBehaviorDiffers, field,
        absl::StrCat("when the job is cancelled or out of time, its containers have about ",
                     supervised ? manager.notice_seconds : kUsualGraceSeconds, " seconds to stop"),
        "make the program stop sooner, or ask the manager for an early signal");
  } else if (GraceOf(group) == kUsualGraceSeconds) {
    report.Add(Code::kConverted, field, "this is the usual time to stop in, so it is not written");
  }
}

void ReportSidecarsStopEarly(const v1::TaskGroup& group, int index, Report& report) {
  for (int i = 0; i < group.init_containers_size(); ++i) {
    if (!group.init_containers(i).sidecar()) continue;
    return report.Add(Code::kBehaviorDiffers, ContainerId{index, i, true}.Field(),
                      "when the job is stopped from outside, sidecars get SIGTERM together with "
                      "the main containers, and not after them",
                      "let a sidecar that must see their last output wait for it");
  }
}

void ReportDifferences(const v1::Job& job, Report& report) {
  job.kind() == v1::JOB_KIND_SERVICE ? ReportService(job, report) : ReportRetries(job, report);
  ReportLayout(job, report);
}

void ReportLayout(const v1::Job& job, Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    ReportPorts(container, id, report);
    if (container.sidecar() && !id.init) {
      report.Add(Code::kFieldDropped, id.Field("sidecar"), "a main container is never a sidecar",
                 "move it to init_containers");
    }
  });
  if (std::all_of(job.groups().begin(), job.groups().end(),
                  [](const v1::TaskGroup& group) { return group.auxiliary(); })) {
    report.Add(Code::kBehaviorDiffers, JoinPath(GroupField(0), "auxiliary"),
               "there is no other group to serve, so the job runs until these end by themselves",
               "make one group not auxiliary");
  }
}

}  // namespace jobglot::launch
