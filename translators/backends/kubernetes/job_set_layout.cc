#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"

namespace jobglot::kubernetes {
namespace {

constexpr absl::string_view kSetNameLabel = "jobset.sigs.k8s.io/jobset-name";
constexpr absl::string_view kJobIndexKey = "jobset.sigs.k8s.io/job-index";

// One Job, unless the stated size divides the replicas. The downward API cannot add two indices up
// to a rank, so a group that needs one is not spread in both ways.
ReplicatedJob SizeGroup(const v1::TaskGroup& group, int64_t stated_pods) {
  const int64_t replicas = ShapeOf(group).replicas;
  const bool fits = stated_pods > 0 && replicas % stated_pods == 0 &&
                    (stated_pods == 1 || CountUses(group, v1::FACT_RANK) == 0);
  if (!fits) return {.pods = replicas};
  return {.jobs = replicas / stated_pods, .pods = stated_pods};
}

// A pod is called SET-GROUP-JOB-POD-xxxxx, and JobSet wants that to be a DNS label.
void NameParts(const v1::Job& job, Layout& layout) {
  constexpr size_t kRandomSuffix = 6;
  constexpr size_t kLeastRoom = 10;
  constexpr size_t kGroupShare = 20;
  const std::string name = job.name().empty() ? "job" : job.name();
  const size_t shared = kMaxDnsLabel - 1 - kRandomSuffix -
                        (layout.generate_name ? kRandomSuffix : 0) -
                        (layout.split ? ElementSuffixSize(job.array()) : 0);
  absl::flat_hash_set<absl::string_view> given;
  for (const v1::TaskGroup& group : job.groups()) given.insert(group.name());
  size_t name_room = kMaxDnsLabel;
  for (int i = 0; i < job.groups_size(); ++i) {
    ReplicatedJob& part = layout.parts[i];
    const size_t room = shared - SuffixSize(part.jobs - 1) - SuffixSize(part.pods - 1);
    const size_t wanted = std::max(room - std::min(room, name.size()), kGroupShare);
    const size_t own =
        std::max(kLeastRoom, std::min(wanted, room - std::min(name.size(), kLeastRoom)));
    part.name = job.groups(i).name();
    if (part.name.empty()) {
      part.name = absl::StrCat("group-", i);
      if (given.contains(part.name)) absl::StrAppend(&part.name, "-", StableHash(part.name, 5));
    }
    if (!IsDnsLabel(part.name, own)) part.name = ToDnsLabel(part.name, own);
    name_room = std::min(name_room, room - part.name.size());
  }
  layout.name = ToDnsLabel(name, std::max(name_room, kLeastRoom));
}

// Stops once the text is longer than `longest`. The writer refuses what is too long for a variable.
std::string HostsOf(const ReplicatedJob& part, const Layout& layout, size_t longest) {
  const absl::string_view set = layout.generate_name ? pod::kOwnerReference : layout.name;
  const absl::string_view subdomain = layout.own_subdomain.empty() ? set : layout.own_subdomain;
  std::string hosts;
  for (int64_t rank = 0; rank < part.replicas() && hosts.size() <= longest; ++rank) {
    absl::StrAppend(&hosts, rank == 0 ? "" : ",", set.substr(0, longest), "-", part.name, "-",
                    rank / part.pods, "-", rank % part.pods, ".", subdomain.substr(0, longest));
  }
  return hosts;
}

}  // namespace

bool IsJobSet(const v1::Job& job) {
  return job.groups_size() > 1 ||
         (HasSpelling(job, kJobSet) && !job.has_schedule() && job.kind() != v1::JOB_KIND_SERVICE);
}

std::vector<int64_t> StatedPodsPerJob(const v1::Job& job) {
  absl::flat_hash_map<std::string, int64_t> by_name;
  const document::Node items = pod::NativeAt(job.native_configs(), {"spec", "replicatedJobs"});
  for (const document::Node& item : items.children()) {
    const int64_t pods = IntegerAt(item, {"template", "spec", "parallelism"});
    if (pods > 0) by_name.emplace(item.TextAt("name"), pods);
  }
  std::vector<int64_t> sizes;
  for (const v1::TaskGroup& group : job.groups()) {
    const auto found = by_name.find(group.name());
    const int64_t implied = HasSpelling(group, kImpliedParallelism) ? 1 : 0;
    sizes.push_back(found == by_name.end() ? implied : found->second);
  }
  return sizes;
}

Layout JobSetLayoutOf(const v1::Job& job) {
  Layout layout{.workload = Workload::kJobSet,
                .generate_name = pod::GeneratesName(job),
                .split = job.has_array(),
                .own_subdomain =
                    pod::NativeAt(job.native_configs(), {"spec", "network", "subdomain"}).text()};
  const std::vector<int64_t> stated = StatedPodsPerJob(job);
  for (int i = 0; i < job.groups_size(); ++i) {
    layout.parts.push_back(SizeGroup(job.groups(i), stated[i]));
  }
  NameParts(job, layout);
  return layout;
}

absl::flat_hash_set<std::string> ClaimTemplateNames(const document::Node& policies) {
  absl::flat_hash_set<std::string> names;
  for (const document::Node& policy : policies.children()) {
    for (const document::Node& claim : Below(policy, {"templates"}).children()) {
      if (const auto* metadata = claim.Find("metadata")) names.emplace(metadata->TextAt("name"));
    }
  }
  return names;
}

int CountUses(const v1::TaskGroup& group, v1::Fact fact) {
  int uses = 0;
  for (const auto* containers : {&group.init_containers(), &group.containers()}) {
    for (const v1::Container& container : *containers) {
      for (const v1::EnvVar& variable : container.env()) uses += variable.fact() == fact ? 1 : 0;
    }
  }
  return uses;
}

pod::Facts JobSetFactsOf(const Layout& layout) {
  pod::Facts facts = FactsOf(layout);
  if (!layout.element) facts[v1::FACT_JOB_ID] = {.field_path = LabelPath(kSetUidLabel)};
  if (layout.generate_name) facts.owner_path = LabelPath(kSetNameLabel);
  std::string& hosts = facts[v1::FACT_ALL_HOSTS].text;
  hosts.clear();
  for (const ReplicatedJob& part : layout.parts) {
    if (hosts.size() > kMaxArgumentBytes) break;
    absl::StrAppend(&hosts, hosts.empty() ? "" : ",", HostsOf(part, layout, kMaxArgumentBytes));
  }
  return facts;
}

pod::Facts GroupFactsOf(pod::Facts shared, const ReplicatedJob& part, const Layout& layout,
                        size_t longest_value) {
  if (part.jobs == 1 || part.pods == 1) {
    shared[v1::FACT_RANK] = IndexSource(part.jobs == 1 ? kIndexKey : kJobIndexKey);
  }
  shared[v1::FACT_SIZE].text = absl::StrCat(part.replicas());
  shared[v1::FACT_HOSTS].text = HostsOf(part, layout, std::min(longest_value, kMaxArgumentBytes));
  return shared;
}

}  // namespace jobglot::kubernetes
