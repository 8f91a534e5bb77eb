#include "translators/backends/kubernetes/workloads.h"

#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/array_index.h"
#include "translators/backends/kubernetes/job_set.h"
#include "translators/backends/kubernetes/job_spec.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/backends/kubernetes/runtime_pods.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_template.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

// In the order of v1::Overlap.
constexpr std::array<absl::string_view, 3> kConcurrencyPolicies = {"Allow", "Forbid", "Replace"};

constexpr std::array<absl::string_view, 7> kCronMacros = {
    "@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"};

struct CronField {
  int lowest;
  int highest;
  // Of three letters each, from the lowest value on.
  absl::string_view names = "";
};

constexpr std::array<CronField, 5> kCronFields = {{
    {0, 59},
    {0, 23},
    {1, 31},
    {1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
    {0, 6, "sun mon tue wed thu fri sat"},
}};

// Negative if the field has no such value.
int CronValue(absl::string_view text, const CronField& field) {
  int value = field.lowest;
  for (const absl::string_view name : absl::StrSplit(field.names, ' ', absl::SkipEmpty())) {
    if (absl::EqualsIgnoreCase(name, text)) return value;
    ++value;
  }
  return absl::SimpleAtoi(text, &value) && value >= field.lowest && value <= field.highest ? value
                                                                                           : -1;
}

bool IsCronRange(absl::string_view text, const CronField& field) {
  if (const size_t slash = text.find('/'); slash != absl::string_view::npos) {
    int step = 0;
    if (!absl::SimpleAtoi(text.substr(slash + 1), &step) || step < 1) return false;
    text = text.substr(0, slash);
  }
  if (text == "*" || text == "?") return true;
  const size_t hyphen = text.find('-');
  const int first = CronValue(text.substr(0, hyphen), field);
  return first >= 0 &&
         (hyphen == absl::string_view::npos || CronValue(text.substr(hyphen + 1), field) >= first);
}

bool IsCron(absl::string_view text) {
  if (absl::StartsWith(text, "@every ") || absl::c_linear_search(kCronMacros, text)) return true;
  const std::vector<absl::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  return absl::c_equal(words, kCronFields, [](absl::string_view word, const CronField& field) {
    return absl::c_all_of(absl::StrSplit(word, ','),
                          [&](absl::string_view range) { return IsCronRange(range, field); });
  });
}

// Only the form: which zones exist is known to the cluster.
bool IsTimeZone(absl::string_view text) {
  return !absl::EqualsIgnoreCase(text, "Local") && CharSet::AlnumAnd("/_+-").HasAll(text);
}

void ReadSchedule(const document::Cursor& spec, v1::Schedule& schedule) {
  schedule.set_cron(pod::TakeRequired(spec, "schedule", "schedule"));
  schedule.set_time_zone(pod::TakeText(spec, "timeZone", "schedule.time_zone"));
  schedule.set_overlap(static_cast<v1::Overlap>(
      pod::TakeChoice(spec, "concurrencyPolicy", kConcurrencyPolicies, "schedule.overlap")));
}

// The start of a CronJob's spec.
document::Node WriteSchedule(const v1::Schedule& schedule, Report& report) {
  if (!IsCron(schedule.cron())) {
    pod::RefuseText(
        "a schedule", schedule.cron(),
        "write minute, hour, day, month and weekday (0 to 6), or a macro such as @daily",
        "schedule.cron", report);
  }
  if (!IsTimeZone(schedule.time_zone())) {
    pod::RefuseText("a time zone", schedule.time_zone(), "use an IANA name such as Europe/Paris",
                    "schedule.time_zone", report);
  }
  document::Node spec = pod::MapOf("schedule", schedule.cron());
  pod::AddText(spec, "timeZone", schedule.time_zone());
  if (schedule.overlap() != v1::OVERLAP_UNSPECIFIED) {
    spec.Add("concurrencyPolicy", kConcurrencyPolicies.at(schedule.overlap() - 1));
  }
  return spec;
}

constexpr std::array<absl::string_view, 3> kPodRestartPolicies = {"Always", "OnFailure", "Never"};

// `queued` is the metadata in which Kueue looks for its labels.
void ReadPods(const Cursor& source, const Cursor& queued, v1::Job& job, SourceMap& origins) {
  const Cursor spec = source.Map("spec");
  pod::ReadQueueing(queued, {spec}, job);
  if (auto limit = pod::TakeSeconds(spec, "activeDeadlineSeconds", "time_limit")) {
    *job.mutable_time_limit() = *std::move(limit);
  }
  Layout layout = LayoutOf(job);
  if (const Cursor subdomain = spec.At("subdomain")) layout.own_subdomain = subdomain.node().text();
  pod::ReadTemplate(source, FactsOf(layout), 0, job, origins);
}

Node WritePods(const v1::Job& job, const Layout& layout, Node metadata, Node spec, Report& report) {
  if (layout.workload != Workload::kDeployment) pod::WriteTimeLimit(job, spec, report);
  Node pods =
      pod::WriteTemplate(job, 0, FactsOf(layout), std::move(metadata), std::move(spec), report);
  Node* written = pods.Find("spec");
  if (written != nullptr && layout.runtime) {
    FinishRuntimePods(job, layout, *written);
  } else if (written != nullptr && layout.indexed && job.has_array() && !layout.split) {
    AddIndexScript(job, *written);
  }
  return pods;
}

// Adds the label that a generated selector looks for, unless the pods have it anyway.
void AddInstanceLabel(const v1::Job& job, const Layout& layout, Node& metadata) {
  if (!layout.split && job.groups(0).labels().count(std::string(kInstanceLabel)) > 0) return;
  if (const Node selector = SelectorOf(job, layout); selector.Find(kInstanceLabel) != nullptr) {
    metadata.At("labels").Add(kInstanceLabel, selector.TextAt(kInstanceLabel));
  }
}

void WriteJobLabels(const v1::Job& job, Node& object, Report& report) {
  pod::WriteLabels(job.labels(), job.annotations(), "", object.At("metadata"), report);
}

// `owner` is a Job, or a CronJob's template of one.
void ReadBatch(const Cursor& owner, v1::Job& job, SourceMap& origins) {
  ReadJobSpec(owner.Map("spec"), job);
  ReadPods(owner.Map("spec").Map("template"), owner.Map("metadata"), job, origins);
}

Node WriteBatchSpec(const v1::Job& job, const Layout& layout, Node& metadata, Report& report) {
  Node pod_metadata = Node::Map();
  Node pod_spec = Node::Map();
  Node spec = WriteJobSpec(job, layout, pod_spec, report);
  if (layout.workload == Workload::kJob) pod::WriteSuspend(job, spec);
  pod::WriteQueueing(job, metadata, pod_spec, report);
  if (layout.has_service) AddInstanceLabel(job, layout, pod_metadata);
  spec.Add("template",
           WritePods(job, layout, std::move(pod_metadata), std::move(pod_spec), report));
  return spec;
}

// A Job and a JobSet differ only in their specs, which `kReadSpec` and `kWriteSpec` see to.
template <auto kReadSpec>
void ReadJob(const Cursor& object, v1::Job& job, SourceMap& origins) {
  kReadSpec(object, job, origins);
  pod::ReadSuspend(object.Map("spec"), job);
  pod::ReadLabels(object.Map("metadata"), job);
}

template <auto kWriteSpec>
void WriteJob(const v1::Job& job, const Layout& layout, Node& object, Report& report) {
  Node spec = kWriteSpec(job, layout, object.At("metadata"), report);
  WriteJobLabels(job, object, report);
  object.Add("spec", std::move(spec));
}

void ReadCronJob(const Cursor& object, v1::Job& job, SourceMap& origins) {
  const Cursor spec = object.Map("spec");
  ReadSchedule(spec, *job.mutable_schedule());
  pod::ReadSuspend(spec, job);
  ReadBatch(spec.Map("jobTemplate"), job, origins);
  pod::ReadLabels(object.Map("metadata"), job);
}

void WriteCronJob(const v1::Job& job, const Layout& layout, Node& object, Report& report) {
  WriteJobLabels(job, object, report);
  Node& spec = object.Add("spec", WriteSchedule(job.schedule(), report));
  pod::WriteSuspend(job, spec);
  Node metadata = Node::Map();
  Node job_spec = WriteBatchSpec(job, layout, metadata, report);
  Node& job_template = spec.Add("jobTemplate", Node::Map());
  pod::AddFilled(job_template, "metadata", std::move(metadata));
  job_template.Add("spec", std::move(job_spec));
}

// A selector that the writer would not make again stays native.
void ReadSelector(const Cursor& spec, v1::Job& job) {
  const Cursor selector = spec.Map("selector");
  const Cursor wanted = selector.Map("matchLabels");
  const Cursor labels = spec.Map("template").Map("metadata").Map("labels");
  if (!wanted || !labels || selector.node().children().size() > 1) return;
  const absl::string_view instance = labels.node().TextAt(kInstanceLabel);
  if (wanted.node() == pod::MapOf(kInstanceLabel, instance)) {
    selector.Take();
    if (instance == job.name()) labels.At(kInstanceLabel).Take();
  } else if (wanted.node() == labels.node()) {
    selector.Take();
    job.add_spellings(std::string(kSelectAllLabels));
  }
}

void ReadDeployment(const Cursor& object, v1::Job& job, SourceMap& origins) {
  const Cursor spec = object.Map("spec");
  job.set_kind(v1::JOB_KIND_SERVICE);
  if (const auto replicas = spec.TakeInt32("replicas", "groups[0].replicas")) {
    job.mutable_groups(0)->set_replicas(*replicas);
  }
  ReadSelector(spec, job);
  pod::TakeChoice(pod::PodSpecOf(spec), "restartPolicy", {"Always"});
  ReadPods(spec.Map("template"), object.Map("metadata"), job, origins);
  pod::ReadLabels(object.Map("metadata"), job);
}

void ReportBatchFields(const v1::Job& job, Report& report) {
  const std::array<std::pair<absl::string_view, bool>, 7> fields = {{
      {"time_limit", job.has_time_limit()},
      {"deadline", job.has_deadline()},
      {"suspended", job.suspended()},
      {"retries", job.has_retries()},
      {"retries.exit_rules", !job.retries().exit_rules().empty()},
      {"array", job.has_array()},
      {"schedule", job.has_schedule()},
  }};
  for (const auto& [field, set] : fields) {
    if (!set) continue;
    report.Add(Code::kFieldDropped, field,
               "a Deployment keeps its pods running until it is deleted, and has no such setting",
               "remove it, or make this a batch job");
  }
}

void WriteDeployment(const v1::Job& job, const Layout& layout, Node& object, Report& report) {
  ReportBatchFields(job, report);
  Node pod_metadata = Node::Map();
  Node pod_spec = Node::Map();
  pod::WriteQueueing(job, object.At("metadata"), pod_spec, report);
  WriteJobLabels(job, object, report);
  Node& spec = object.Add("spec", Node::Map());
  if (job.groups(0).has_replicas() || layout.replicas > 1) {
    spec.Add("replicas", Node::Int(layout.replicas));
  }
  const bool own_selector = pod::FindNative(job.native_configs(), {"spec", "selector"}) != nullptr;
  if (!own_selector) spec.Add("selector", pod::MapOf("matchLabels", SelectorOf(job, layout)));
  if (!own_selector || layout.has_service) AddInstanceLabel(job, layout, pod_metadata);
  spec.Add("template",
           WritePods(job, layout, std::move(pod_metadata), std::move(pod_spec), report));
}

// A Pod is its own template, so its labels and what is left of it belong to the group.
void ReadPod(const Cursor& object, v1::Job& job, SourceMap& origins) {
  job.add_spellings(std::string(kBarePod));
  const int policy =
      pod::TakeChoice(object.Map("spec"), "restartPolicy", kPodRestartPolicies, "retries");
  if (policy <= 1) job.set_kind(v1::JOB_KIND_SERVICE);
  if (policy == 2) job.mutable_retries()->set_in_place(true);
  if (policy == 3) job.mutable_retries()->set_limit(0);
  ReadPods(object, object.Map("metadata"), job, origins);
}

void WritePod(const v1::Job& job, const Layout& layout, Node& object, Report& report) {
  Node spec = Node::Map();
  if (job.kind() != v1::JOB_KIND_SERVICE) {
    spec.Add("restartPolicy", job.retries().in_place() ? "OnFailure" : "Never");
  }
  pod::WriteQueueing(job, object.At("metadata"), spec, report);
  if (layout.has_service) AddInstanceLabel(job, layout, object.At("metadata"));
  WriteJobLabels(job, object, report);
  Node pods = WritePods(job, layout, object.At("metadata"), std::move(spec), report);
  for (Node& part : pods.children()) {
    const std::string key = part.key();
    object.Set(key, std::move(part));
  }
}

constexpr std::array<WorkloadKind, 5> kWorkloadKinds = {{
    {Workload::kJob, "Job", ReadJob<ReadBatch>, WriteJob<WriteBatchSpec>},
    {Workload::kCronJob, "CronJob", ReadCronJob, WriteCronJob},
    {Workload::kDeployment, "Deployment", ReadDeployment, WriteDeployment},
    {Workload::kPod, "Pod", ReadPod, WritePod},
    {Workload::kJobSet, "JobSet", ReadJob<ReadReplicatedJobs>, WriteJob<WriteJobSetSpec>},
}};

}  // namespace

const WorkloadKind& WorkloadKindOf(absl::string_view type) {
  return *absl::c_find_if(kWorkloadKinds,
                          [&](const WorkloadKind& each) { return each.type == type; });
}

const WorkloadKind& WorkloadKindOf(Workload workload) {
  return *absl::c_find_if(kWorkloadKinds,
                          [&](const WorkloadKind& each) { return each.workload == workload; });
}

}  // namespace jobglot::kubernetes
