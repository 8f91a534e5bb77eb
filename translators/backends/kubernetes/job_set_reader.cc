#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kubernetes/job_set.h"
#include "translators/backends/kubernetes/job_spec.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/job_fields.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/pod_template.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

// Where there are several Jobs, their parallelism stays native, and the writer divides the group's
// replicas by it. Zeros stay native too: the model cannot say that a group is paused.
ReplicatedJob ReadReplicatedSize(const Cursor& item, const Cursor& job_spec, v1::TaskGroup& group) {
  const int64_t jobs = PeekCount(item, "replicas").value_or(1);
  const std::optional<int64_t> pods = PeekCount(job_spec, "parallelism");
  ReplicatedJob part{group.name(), std::max<int64_t>(jobs, 1),
                     std::max<int64_t>(pods.value_or(1), 1)};
  if (jobs > 0) item.TakeInt("replicas", "replicas");
  if (!pods) group.add_spellings(std::string(kImpliedParallelism));
  if (part.jobs == 1 && pods > 0) job_spec.At("parallelism").For(item.Field("replicas")).Take();
  if (!pod::TakeIf(job_spec, "completions", Node::Int(part.pods))) {
    group.add_spellings(std::string(kImpliedCompletions));
  }
  if (!pod::TakeIf(job_spec, "completionMode", Node::String("Indexed"))) {
    group.add_spellings(std::string(kImpliedMode));
  }
  if (part.replicas() > 1) {
    group.set_replicas(static_cast<int32_t>(
        std::min<int64_t>(part.replicas(), std::numeric_limits<int32_t>::max())));
  }
  return part;
}

// The groups that the policy does not wait for are auxiliary.
void ReadSuccessPolicy(const Cursor& policy, v1::Job& job) {
  absl::flat_hash_set<absl::string_view> names;
  for (const v1::TaskGroup& group : job.groups()) names.insert(group.name());
  absl::flat_hash_set<absl::string_view> targets;
  for (const Cursor& target : policy.Items("targetReplicatedJobs")) {
    const std::string& name = target.node().text();
    if (!names.contains(name)) {
      target.Add(Code::kInvalidValue, absl::StrCat("no replicated job is called ", Quoted(name)),
                 "name one of spec.replicatedJobs");
      return;
    }
    targets.insert(name);
  }
  if (targets.empty() || targets.size() == names.size()) return;
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    group.set_auxiliary(!targets.contains(group.name()));
  }
  policy.At("targetReplicatedJobs").Take();
  pod::TakeIf(policy, "operator", Node::String("All"));
}

void ReadSharedSettings(const Cursor& metadata, const std::vector<Cursor>& job_specs,
                        v1::Job& job) {
  std::vector<Cursor> pod_specs;
  absl::c_transform(job_specs, std::back_inserter(pod_specs), pod::PodSpecOf);
  if (auto limit = pod::TakeSharedDeadline(pod_specs, "time_limit"))
    *job.mutable_time_limit() = *limit;
  if (auto limit = pod::TakeSharedDeadline(job_specs, "deadline")) *job.mutable_deadline() = *limit;
  pod::ReadQueueing(metadata, pod_specs, job);
}

// Declares the volumes that the controller adds, so that other managers can mount their like.
void AddClaimedVolumes(const Cursor& policies, v1::Job& job) {
  if (!policies) return;
  const absl::flat_hash_set<std::string> templates = ClaimTemplateNames(policies.node());
  absl::flat_hash_set<std::pair<int, std::string>> declared;
  for (int i = 0; i < job.groups_size(); ++i) {
    for (const v1::Volume& volume : job.groups(i).volumes()) declared.emplace(i, volume.name());
  }
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    for (const v1::Mount& mount : container.mounts()) {
      const std::string& name = mount.volume();
      if (!templates.contains(name) || !declared.emplace(id.group, name).second) continue;
      v1::Volume& volume = *job.mutable_groups(id.group)->add_volumes();
      volume.set_name(name);
      volume.mutable_claim()->set_name(absl::StrCat(name, "-", job.name()));
    }
  });
}

size_t LongestText(const document::Node& node) {
  size_t longest = node.text().size();
  for (const document::Node& child : node.children())
    longest = std::max(longest, LongestText(child));
  return longest;
}

}  // namespace

void ReadReplicatedJobs(const Cursor& object, v1::Job& job, SourceMap& origins) {
  const Cursor spec = object.Map("spec");
  const std::vector<Cursor> items = spec.Items("replicatedJobs");
  job.clear_groups();
  if (items.empty()) {
    spec.At("replicatedJobs")
        .Add(Code::kMissingField, "the JobSet has no replicated job",
             "add one, or check the indentation");
    return;
  }
  job.add_spellings(std::string(kJobSet));
  spec.At("replicatedJobs").For("groups");
  Layout layout{
      .workload = Workload::kJobSet, .name = job.name(), .generate_name = pod::GeneratesName(job)};
  layout.own_subdomain = std::string(Below(spec.node(), {"network"}).TextAt("subdomain"));
  std::vector<Cursor> job_specs;
  for (const Cursor& each : items) {
    const Cursor item = each.For(GroupField(job.groups_size()));
    v1::TaskGroup& group = *job.add_groups();
    group.set_name(pod::TakeRequired(item, "name", "name"));
    job_specs.push_back(each.Map("template").Map("spec"));
    layout.parts.push_back(ReadReplicatedSize(item, job_specs.back(), group));
  }
  ReadSuccessPolicy(spec.Map("successPolicy"), job);
  ReadJobSetRetries(spec, job_specs, job);
  ReadSharedSettings(object.Map("metadata"), job_specs, job);
  const pod::Facts facts = JobSetFactsOf(layout);
  for (int i = 0; i < job.groups_size(); ++i) {
    const Cursor pods = job_specs[i].Map("template");
    const size_t longest = pods ? LongestText(pods.node()) : 0;
    pod::ReadTemplate(pods, GroupFactsOf(facts, layout.parts[i], layout, longest), i, job, origins);
  }
  AddClaimedVolumes(spec.At("volumeClaimPolicies"), job);
}

}  // namespace jobglot::kubernetes
