#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "runtime/contract.h"
#include "translators/backends/kubernetes/backend.h"
#include "translators/backends/kubernetes/job_set.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/training_runtime.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/backends/kubernetes/runtime_pods.h"
#include "translators/backends/kubernetes/workloads.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/emulation/runtime_call.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/site_defaults/fit_to_site.h"
#include "translators/kube/site_defaults/workload.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

// For an array whose elements are each written out.
constexpr int64_t kMaxSplitElements = 1000;

// An array's elements share an ID that is no secret, so the runtime cannot take that as its key.
void AddElementKey(absl::string_view id_path, Node& workload) {
  if (id_path.empty()) return;
  for (const site_defaults::PodSlot& slot : site_defaults::PodsOf(workload, /*driven=*/false)) {
    Node& env = ChildrenAt(slot.pod->At("spec"), "containers").front().At("env");
    const auto is_key = [](const Node& each) {
      return each.TextAt("name") == contract::kKeyVariable;
    };
    if (absl::c_any_of(env.children(), is_key)) continue;
    env.Append(pod::MapOf("name", contract::kKeyVariable))
        .Add("valueFrom", pod::FieldReference(id_path));
    // A reader looks for the JOBGLOT_ facts at the end.
    std::rotate(env.children().begin(), env.children().end() - 1, env.children().end());
  }
}

void AppendWorkload(const v1::Job& job, const Layout& layout, const Context& context,
                    std::vector<v1::Document>& documents, Report& report) {
  const OperatorKind* operated = OperatorKindOf(job);
  const pod::Kind& kind =
      pod::KindCalled(operated == nullptr ? WorkloadKindOf(layout.workload).type : operated->type);
  Node object = pod::NewWorkload(kind.api_version, kind.kind, layout.name, job);
  if (operated == nullptr) {
    WorkloadKindOf(layout.workload).write(job, layout, object, report);
  } else {
    operated->write(job, {layout.name, layout.element}, object, report);
  }
  if (layout.element && emulation::RunsUnderRuntime(job)) {
    if (operated != nullptr) AddElementKey(operated->id_path, object);
    if (layout.workload == Workload::kJobSet) AddElementKey(LabelPath(kSetUidLabel), object);
  }
  if (layout.workload == Workload::kJobSet) {
    pod::ApplyNative(FitJobSetConfigs(job, layout, report), "", kind.type, object, report);
  } else {
    pod::ApplyNative(job.native_configs(), "", kind.type, object, report);
  }
  site_defaults::ApplyProfile(job, context.profile, object, report);
  const Node service = layout.has_service ? WriteService(job, layout) : Node();
  if (layout.has_service) documents.push_back(pod::ToDocument(service, report));
  site_defaults::CheckAtSite(job, object, context, report, service);
  if (operated != nullptr && operated->finish != nullptr) operated->finish(job, object, report);
  if (layout.workload == Workload::kJobSet && HasSpelling(job, kOwnRuntime)) {
    documents.emplace_back(pod::ToDocument(SplitIntoTrainJob(job, object, report), report))
        .set_role(v1::ROLE_SUPPORT);
  }
  documents.push_back(pod::ToDocument(object, report));
}

// A runtime that came from the configuration is on the cluster already.
std::vector<v1::Document> WriteOwnCompanions(const v1::Job& job, Report& report) {
  const int runtime = HasSpelling(job, kSiteRuntime) ? FindRuntime(job, NativeSpecOf(job)) : -1;
  if (runtime < 0) return pod::WriteCompanions(job, report);
  v1::Job rest = job;
  rest.mutable_companions(runtime)->clear_manager();
  return pod::WriteCompanions(rest, report);
}

std::string WhySplit(const Layout& layout) {
  if (layout.workload == Workload::kOperated) {
    return "each element becomes a workload, since this kind has no array of its own";
  }
  if (layout.workload == Workload::kJobSet) {
    return "each element becomes a JobSet, since a JobSet has no array of its own";
  }
  if (layout.gang) {
    return "each element becomes a Job with its own Service, since a Job's indices already count "
           "the replicas";
  }
  return "each element becomes a Job, since its index is needed before a command of the job's own "
         "can work it out";
}

void AppendElements(const v1::Job& job, const Layout& layout, const Context& context,
                    std::vector<v1::Document>& documents, Report& report) {
  const int64_t size = SizeOf(job.array());
  if (size > kMaxSplitElements) {
    return report.Add(Code::kLimitExceeded, "array",
                      "each element of this array needs a Job of its own, and that is done for at "
                      "most 1000 elements",
                      "translate the array in parts");
  }
  report.Add(Code::kConverted, "array", WhySplit(layout));
  report.Add(Code::kRenamed, "name", "each element's index is added to the name");
  if (job.array().has_max_running() && job.array().max_running() < size) {
    report.Add(Code::kFieldDropped, "array.max_running",
               "nothing limits how many of these separate Jobs run at once",
               "send them to a Kueue queue whose quota does");
  }
  if (job.has_deadline()) {
    report.Add(Code::kBehaviorDiffers, "deadline", "it counts from each element's own start",
               "use time_limit, which is for each element");
  }
  // The elements differ only in their names, so the first one's findings stand for all.
  Report repeated(/*capacity=*/0, &report);
  Report* findings = &report;
  for (const int32_t index : IndicesOf(job.array())) {
    const int64_t mark = report.spent();
    AppendWorkload(job, ElementOf(layout, index), context, documents,
                   *std::exchange(findings, &repeated));
    if (!report.Settle(mark, std::ssize(documents.back().content()))) return;
  }
}

void CheckServiceIsNew(const v1::Job& job, const Layout& layout, Report& report) {
  const auto is_same = [&](const v1::Companion& companion) {
    const Node object = document::FromStruct(companion.object());
    const Node& metadata = document::Below(object, {"metadata"});
    const absl::string_view space = metadata.TextAt("namespace");
    return companion.manager() == pod::kManager && object.TextAt("apiVersion") == "v1" &&
           object.TextAt("kind") == "Service" && metadata.TextAt("name") == layout.name &&
           (space.empty() || job.namespace_().empty() || space == job.namespace_());
  };
  if (absl::c_none_of(job.companions(), is_same)) return;
  report.Add(Code::kConflict, "companions",
             absl::StrCat("the job needs a Service called ", Quoted(layout.name),
                          ", and a companion has that name"),
             absl::StrCat("remove the companion, or else expose no port and add the spelling ",
                          kOwnService));
}

// Several groups need a JobSet, which runs once and to its end.
void CheckGroupsCanRun(const v1::Job& job, Report& report) {
  if (OperatorKindOf(job) != nullptr)
    return CheckRunsOnce(job, OperatorKindOf(job)->choice, report);
  if (job.groups_size() == 1) return;
  if (job.kind() == v1::JOB_KIND_SERVICE) {
    report.Add(Code::kUnsupported, "groups",
               "a Deployment has one kind of pod, and a JobSet is not kept running",
               "translate each group as a service of its own");
  }
  if (job.has_schedule()) {
    report.Add(Code::kUnsupported, "schedule",
               "several groups need a JobSet, and a CronJob can start only a Job",
               "remove the schedule, and create the JobSet from a CronJob of your own");
  }
}

}  // namespace

absl::StatusOr<std::vector<v1::Document>> WriteManifests(v1::Job& job, const Context& context,
                                                         Report& report) {
  if (std::optional<v1::Job> placed = site_defaults::PlaceAtSite(job, context, report))
    job = *std::move(placed);
  if (TakesPodsVariable(job)) AddPodsVariable(job);
  CheckGroupsCanRun(job, report);
  const Layout layout = LayoutOf(job);
  pod::CheckName(job, layout.name, report);
  if (layout.workload != Workload::kJobSet && layout.workload != Workload::kOperated &&
      !job.groups(0).name().empty()) {
    report.Add(Code::kConverted, "groups[0].name", "a workload has one group, which needs no name");
  }
  std::vector<v1::Document> documents = WriteOwnCompanions(job, report);
  if (layout.split) {
    AppendElements(job, layout, context, documents, report);
  } else {
    if (layout.has_service) CheckServiceIsNew(job, layout, report);
    AppendWorkload(job, layout, context, documents, report);
  }
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return documents;
}

}  // namespace jobglot::kubernetes
