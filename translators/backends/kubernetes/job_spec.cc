#include "translators/backends/kubernetes/job_spec.h"

#include <limits>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "translators/backends/kubernetes/array_index.h"
#include "translators/backends/kubernetes/runtime_pods.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/kube/pod/failure_rules.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_template.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

constexpr std::array<absl::string_view, 2> kCompletionModes = {"NonIndexed", "Indexed"};

void SetArray(int64_t size, v1::Job& job) {
  v1::IndexRange& range = *job.mutable_array()->add_indices();
  if (size > 1) range.set_last(static_cast<int32_t>(size - 1));
}

// A count of zero stays native: such a Job is paused or does nothing, which no field can say.
void ReadCompletions(const Cursor& spec, const Cursor& pod_spec, v1::Job& job) {
  const std::optional<int64_t> completions = PeekCount(spec, "completions");
  const std::optional<int64_t> stated_parallelism = PeekCount(spec, "parallelism");
  if (completions == 0) return;
  const bool indexed = pod::TakeChoice(spec, "completionMode", kCompletionModes) == 2;
  const int64_t size = completions.value_or(1);
  const int64_t parallelism = stated_parallelism.value_or(1);
  if (stated_parallelism && !completions && !indexed) {
    job.add_spellings(std::string(kWorkQueue));
    if (parallelism > 1) SetArray(parallelism, job);
    if (parallelism > 0) spec.At("parallelism").Take("array");
  } else if (indexed && size > 1 && parallelism == size && pod_spec.At("subdomain")) {
    job.mutable_groups(0)->set_replicas(static_cast<int32_t>(size));
    spec.At("parallelism").Take();
    spec.At("completions").Take("groups[0].replicas");
    pod::TakeIf(pod_spec, "subdomain", Node::String(job.name()));
    job.add_spellings(std::string(kOwnService));
  } else if (indexed || size > 1) {
    SetArray(size, job);
    spec.TakeInt("completions", "array");
    if (indexed) RemoveIndexScript(pod_spec, *job.mutable_array());
    if (!indexed) job.add_spellings(std::string(kNonIndexed));
    if (parallelism == 0) return;
    spec.TakeInt("parallelism", "array.max_running");
    if (parallelism != size)
      job.mutable_array()->set_max_running(static_cast<int32_t>(parallelism));
  } else if (parallelism == 1) {
    // Any other stays native, and without completions beside it would make a work queue.
    spec.TakeInt("completions");
    spec.TakeInt("parallelism");
  }
}

// backoffLimitPerIndex stays native, as completionMode does, in a Job with no array or replicas.
std::optional<int32_t> TakeLimitPerIndex(const Cursor& spec, const v1::Job& job) {
  const Cursor limit = spec.At("backoffLimitPerIndex");
  if (!limit) return std::nullopt;
  if (spec.node().TextAt("completionMode") != "Indexed") {
    limit.Add(Code::kConflict, "only an Indexed Job can count failures for each index",
              "add \"completionMode: Indexed\", or use backoffLimit");
  }
  if (!job.has_array() && job.groups(0).replicas() < 2) return std::nullopt;
  return spec.TakeInt32("backoffLimitPerIndex", "retries");
}

void ReadRetries(const Cursor& spec, const Cursor& pod_spec, v1::Job& job) {
  v1::Retries& retries = *job.mutable_retries();
  spec.At("backoffLimit").For("retries");
  if (const auto each = TakeLimitPerIndex(spec, job)) {
    retries.set_limit(*each);
    retries.set_scope(v1::RETRY_SCOPE_ELEMENT);
    pod::TakeIf(spec, "backoffLimit", Node::Int(std::numeric_limits<int32_t>::max()));
  } else {
    retries.set_limit(spec.TakeInt32("backoffLimit", "retries").value_or(kDefaultBackoffLimit));
    retries.set_scope(v1::RETRY_SCOPE_JOB);
  }
  retries.set_count_lost_nodes(true);
  // A rule may fail an index only beside that limit, so the two stay native together.
  if (const Cursor each = spec.At("backoffLimitPerIndex"); !each || each.node().taken()) {
    TakeFailurePolicy(spec, job);
  }
  if (pod_spec && !pod_spec.At("restartPolicy")) {
    pod_spec.At("restartPolicy")
        .Add(Code::kAssumed, "a Job's pods need a restartPolicy, so Never is assumed");
  }
  retries.set_in_place(
      pod::TakeChoice(pod_spec, "restartPolicy", kJobRestartPolicies, "retries.in_place") == 2);
}

// The model has no place for a parallelism of zero.
bool IsPaused(const v1::Job& job) {
  return pod::NativeAt(job.native_configs(), {"spec", "parallelism"}) == Node::Int(0);
}

void WriteArraySize(const v1::Job& job, const Layout& layout, Node& spec, Report& report) {
  const v1::Array& array = job.array();
  int64_t parallelism = array.has_max_running() ? array.max_running() : layout.pods;
  if (array.has_max_running() && parallelism == layout.pods) {
    report.Add(Code::kConverted, "array.max_running", "all elements may run at once");
  }
  if (layout.indexed && parallelism > kMaxTrackedIndices) {
    parallelism = kMaxTrackedIndices;
    report.Add(Code::kValueRounded, "array.max_running",
               "an Indexed Job runs at most 100000 pods at once");
  }
  if (layout.indexed || !HasSpelling(job, kWorkQueue) || array.has_max_running()) {
    spec.Add("completions", Node::Int(layout.pods));
  }
  if (array.has_max_running() || !IsPaused(job)) spec.Add("parallelism", Node::Int(parallelism));
  const bool one_range = array.indices_size() == 1 && !array.indices(0).has_step();
  if (CountsFromZero(array) ? !one_range : !UsesArrayIndex(job)) {
    report.Add(Code::kConverted, "array.indices",
               absl::StrCat("the elements become the completions 0 to ", layout.pods - 1),
               "a variable with the fact FACT_ARRAY_INDEX gets each one's own index");
  }
}

void WriteCompletions(const v1::Job& job, const Layout& layout, Node& spec, Report& report) {
  if (layout.indexed) spec.Add("completionMode", "Indexed");
  if (layout.indexed && (HasSpelling(job, kNonIndexed) || HasSpelling(job, kWorkQueue))) {
    report.Add(Code::kConverted, "spellings", "the Job becomes Indexed, as its pods need an index");
  }
  if (layout.runtime) {
    WriteRuntimeCounts(job, layout, spec);
  } else if (layout.gang) {
    spec.Add("completions", Node::Int(layout.pods));
    spec.Add("parallelism", Node::Int(layout.pods));
  } else if (job.has_array() && !layout.split) {
    WriteArraySize(job, layout, spec, report);
  } else if (HasSpelling(job, kWorkQueue) && !IsPaused(job)) {
    spec.Add("parallelism", Node::Int(1));
  }
}

bool BoundsFailedIndices(const v1::Job& job) {
  const pod::NativeConfigs& configs = job.native_configs();
  return pod::FindNative(configs, {"spec", "maxFailedIndexes"}) != nullptr ||
         pod::FindNative(configs, {"spec", "jobTemplate", "spec", "maxFailedIndexes"}) != nullptr;
}

// Whether each pod has a count of its own.
bool CountsPerIndex(const v1::Job& job, const Layout& layout, Report& report) {
  const bool each = RetryScopeOf(job) == v1::RETRY_SCOPE_ELEMENT;
  ReportSplitRetries(job, layout, report);
  if (!each || layout.split) return false;
  if (!layout.indexed) {
    report.Add(Code::kConverted, "retries.scope", "there is one pod, so its count is the Job's");
  } else if (layout.pods > kMaxTrackedIndices && !BoundsFailedIndices(job)) {
    report.Add(Code::kLimitExceeded, "array",
               "Kubernetes counts failures for each element only up to 100000 elements",
               "split the array, or set retries.scope to RETRY_SCOPE_JOB");
  }
  return layout.indexed;
}

void WriteRetries(const v1::Job& job, const Layout& layout, Node& spec, Report& report) {
  const v1::Retries& retries = job.retries();
  const int32_t limit = retries.has_limit() ? retries.limit() : kDefaultBackoffLimit;
  const bool per_index = CountsPerIndex(job, layout, report);
  if (per_index) {
    spec.Add("backoffLimitPerIndex", Node::Int(limit));
  } else if (limit != kDefaultBackoffLimit) {
    spec.Add("backoffLimit", Node::Int(limit));
  }
  if (layout.gang && retries.limit() > 0 && !IsReadFrom(job, pod::kManager)) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, "retries.limit",
               "only the replica that failed starts again, while the others keep running",
               "set the limit to 0 unless a replica can join the others late");
  }
  if (pod::LostNodesAreFree(job) && retries.in_place()) ReportLostNodesCount(report);
  const bool ignores_lost_nodes = pod::LostNodesAreFree(job) && !retries.in_place();
  AddFailurePolicy(job, job.groups(0),
                   ignores_lost_nodes ? pod::LostNodeRules("Ignore") : Node::List(), per_index,
                   spec);
  ReportExitRules(job, layout, per_index, report);
}

}  // namespace

std::optional<int64_t> PeekCount(const Cursor& spec, absl::string_view key) {
  const Cursor count = spec.At(key);
  if (!count) return std::nullopt;
  if (count.node().as_int() < 0 || count.node().as_int() > std::numeric_limits<int32_t>::max()) {
    count.Add(Code::kInvalidValue, absl::StrCat(key, " is out of range"),
              "use a number from 0 to 2147483647");
    return std::nullopt;
  }
  return count.node().as_int();
}

void ReportSplitRetries(const v1::Job& job, const Layout& layout, Report& report) {
  if (layout.split && RetryScopeOf(job) != v1::RETRY_SCOPE_ELEMENT) {
    report.Add(Code::kBehaviorDiffers, "retries.scope",
               "each element has a count of its own, and its failure stops no other",
               "set retries.scope to RETRY_SCOPE_ELEMENT");
  }
}

void ReportLostNodesCount(Report& report) {
  report.Add(Code::kBehaviorDiffers, "retries.count_lost_nodes",
             "where containers restart in place, Kubernetes counts a lost node as a failure",
             "unset retries.in_place");
}

void ReadJobSpec(const Cursor& spec, v1::Job& job) {
  const Cursor pod_spec = pod::PodSpecOf(spec);
  ReadCompletions(spec, pod_spec, job);
  ReadRetries(spec, pod_spec, job);
  if (auto deadline = pod::TakeSeconds(spec, "activeDeadlineSeconds", "deadline")) {
    *job.mutable_deadline() = *std::move(deadline);
  }
}

Node WriteJobSpec(const v1::Job& job, const Layout& layout, Node& pod_spec, Report& report) {
  Node spec = Node::Map();
  WriteCompletions(job, layout, spec, report);
  if (!layout.runtime || !WriteRuntimeRetries(job, layout, spec, report)) {
    WriteRetries(job, layout, spec, report);
  }
  if (job.has_deadline()) spec.Add("activeDeadlineSeconds", Node::Int(job.deadline().seconds()));
  pod_spec.Add("restartPolicy", job.retries().in_place() ? "OnFailure" : "Never");
  if (layout.gang && layout.own_subdomain.empty()) pod_spec.Add("subdomain", layout.name);
  // The list of hosts is made of it.
  if (!layout.own_subdomain.empty() && !IsDnsLabel(layout.own_subdomain)) {
    pod::RefuseText("a subdomain", layout.own_subdomain, pod::kDnsRule,
                    JoinPath(pod::NativeField(GroupField(0)), "spec.subdomain"), report);
  }
  return spec;
}

}  // namespace jobglot::kubernetes
