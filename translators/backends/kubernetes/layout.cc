#include "translators/backends/kubernetes/layout.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/array_index.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/runtime_pods.h"
#include "translators/core/array.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/failure_rules.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/server_fields.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::kubernetes {
namespace {

// A Pod runs once, or restarts in place without end.
bool FitsInPod(const v1::Job& job, int64_t replicas) {
  const v1::Retries& retries = job.retries();
  if (replicas > 1 || job.has_array() || job.has_schedule() || job.has_deadline() ||
      job.has_suspended() || !retries.exit_rules().empty() || pod::LostNodesAreFree(job)) {
    return false;
  }
  if (job.kind() == v1::JOB_KIND_SERVICE) return !job.has_retries();
  return retries.in_place() ? !retries.has_limit() : retries.has_limit() && retries.limit() == 0;
}

Workload WorkloadOf(const v1::Job& job, int64_t replicas) {
  if (HasSpelling(job, kBarePod) && FitsInPod(job, replicas)) return Workload::kPod;
  if (job.kind() == v1::JOB_KIND_SERVICE) return Workload::kDeployment;
  return job.has_schedule() ? Workload::kCronJob : Workload::kJob;
}

bool ExposesPorts(const v1::Container& container) {
  return absl::c_any_of(container.ports(), [](const v1::Port& port) { return port.expose(); });
}

bool CanDoWithoutIndex(const v1::Job& job) {
  return (HasSpelling(job, kNonIndexed) || HasSpelling(job, kWorkQueue)) &&
         CountsFromZero(job.array()) && RetryScopeOf(job) == v1::RETRY_SCOPE_JOB &&
         !UsesArrayIndex(job);
}

size_t RoomForName(const v1::Job& job, const Layout& layout) {
  constexpr size_t kMaxCronJobName = 52;
  constexpr size_t kScheduleSuffix = 9;
  constexpr size_t kGeneratedSuffix = 6;
  const bool cron = layout.workload == Workload::kCronJob;
  size_t room = kMaxDnsLabel;
  if (layout.indexed) {
    // A pod's host name is its Job's name and its index.
    room -= SuffixSize(layout.pods - 1) + (cron ? kScheduleSuffix : 0);
  }
  if (cron) room = std::min(room, kMaxCronJobName);
  if (layout.generate_name && (layout.indexed || cron)) room -= kGeneratedSuffix;
  if (layout.split) room -= ElementSuffixSize(job.array());
  return room;
}

std::string WorkloadName(const v1::Job& job, const Layout& layout) {
  const std::string& name = job.name();
  if (name.empty()) return "job";
  const size_t room = RoomForName(job, layout);
  if (layout.has_service) return ToDnsLabel(name, room);
  const bool batch = layout.workload == Workload::kJob || layout.workload == Workload::kCronJob;
  // A wrapper that emulates another manager uses the pod's name as a node's, and a dot would cut
  // it.
  const bool names_node = !job.written_for().empty() && job.written_for() != pod::kManager &&
                          !job.groups(0).containers(0).wrapper().empty();
  const bool valid = layout.indexed || names_node
                         ? IsDnsLabel(name, room)
                         : IsDnsSubdomain(name) && (!batch || name.size() <= room);
  return valid ? name : ToDnsLabel(name, room);
}

// Stops once the text is too long for a variable, which the writer then refuses.
std::string HostList(const Layout& layout) {
  const absl::string_view owner = layout.name_varies() ? pod::kOwnerReference : layout.name;
  const std::string& subdomain = layout.own_subdomain.empty() ? layout.name : layout.own_subdomain;
  if (layout.runtime) return absl::StrCat(owner, "-*.", subdomain);
  std::string hosts;
  for (int64_t rank = 0; rank < layout.replicas && hosts.size() <= kMaxArgumentBytes; ++rank) {
    absl::StrAppend(&hosts, rank == 0 ? "" : ",", owner, "-", rank, ".", subdomain);
  }
  return hosts;
}

}  // namespace

size_t SuffixSize(int64_t number) { return 1 + absl::StrCat(number).size(); }

size_t ElementSuffixSize(const v1::Array& array) {
  int32_t highest = 0;
  for (const v1::IndexRange& range : array.indices()) {
    highest = std::max({highest, range.first(), range.last()});
  }
  return SuffixSize(highest);
}

std::string LabelPath(absl::string_view key) {
  return absl::StrCat("metadata.labels['", key, "']");
}

pod::FactSource IndexSource(absl::string_view key) {
  return {.field_path = absl::StrCat("metadata.annotations['", key, "']"),
          .other_path = LabelPath(key)};
}

Layout LayoutOf(const v1::Job& job) {
  if (OperatorKindOf(job) != nullptr) {
    return {.workload = Workload::kOperated,
            .name = OperatorWorkloadName(job, job.has_array() ? ElementSuffixSize(job.array()) : 0),
            .split = job.has_array()};
  }
  if (IsJobSet(job)) return JobSetLayoutOf(job);
  const v1::TaskGroup& group = job.groups(0);
  Layout layout;
  layout.replicas = ShapeOf(group).replicas;
  layout.pods = layout.replicas;
  layout.workload = WorkloadOf(job, layout.replicas);
  layout.runtime = HasPodsVariable(job);
  layout.gang = layout.replicas > 1 && job.kind() != v1::JOB_KIND_SERVICE;
  if (layout.runtime) {
    layout.indexed = true;
    if (job.has_array()) layout.pods *= SizeOf(job.array());
  } else if (job.kind() != v1::JOB_KIND_SERVICE) {
    layout.split = job.has_array() && (layout.gang || !CanMapArrayIndex(job));
    const bool elements_are_pods = job.has_array() && !layout.split;
    if (elements_are_pods) layout.pods = SizeOf(job.array());
    layout.indexed = layout.gang || (elements_are_pods && !CanDoWithoutIndex(job));
  }
  layout.has_service = (layout.gang && (layout.split || !HasSpelling(job, kOwnService))) ||
                       AnyContainer(job, ExposesPorts);
  layout.generate_name = pod::GeneratesName(job);
  layout.own_subdomain = pod::NativeAt(group.native_configs(), {"spec", "subdomain"}).text();
  layout.name = WorkloadName(job, layout);
  return layout;
}

Layout ElementOf(Layout layout, int32_t index) {
  layout.element = index;
  absl::StrAppend(&layout.name, "-", index);
  return layout;
}

pod::Facts FactsOf(const Layout& layout) {
  pod::Facts facts;
  if (layout.workload == Workload::kDeployment) {
    facts[v1::FACT_JOB_ID] = {.text = layout.name};
  } else if (layout.element) {
    facts[v1::FACT_JOB_ID] = {.text = layout.name.substr(0, layout.name.rfind('-'))};
    facts[v1::FACT_ARRAY_INDEX] = {.text = absl::StrCat(*layout.element)};
  } else if (layout.workload != Workload::kPod) {
    facts[v1::FACT_JOB_ID] = {.field_path = LabelPath(pod::kJobUidLabel)};
  }
  if (layout.indexed) {
    facts[layout.gang ? v1::FACT_RANK : v1::FACT_ARRAY_INDEX] = IndexSource(kIndexKey);
  }
  if (layout.gang || layout.runtime) {
    facts[v1::FACT_SIZE].text = absl::StrCat(layout.replicas);
    facts[v1::FACT_HOSTS].text = HostList(layout);
    facts[v1::FACT_ALL_HOSTS] = facts[v1::FACT_HOSTS];
    if (layout.name_varies()) facts.owner_path = LabelPath(pod::kJobNameLabel);
  }
  return facts;
}

document::Node SelectorOf(const v1::Job& job, const Layout& layout) {
  if (layout.workload == Workload::kJob && !layout.generate_name) {
    return pod::MapOf(pod::kJobNameLabel, layout.name);
  }
  const pod::StringMap& labels = job.groups(0).labels();
  const bool valid = absl::c_all_of(labels, [](const auto& label) {
    return pod::IsQualifiedName(label.first) && pod::IsLabelValue(label.second);
  });
  if (valid && !labels.empty() && HasSpelling(job, kSelectAllLabels)) {
    return document::FromStringMap(labels);
  }
  const auto own = labels.find(std::string(kInstanceLabel));
  const std::string& value = own == labels.end() || layout.split ? layout.name : own->second;
  return pod::MapOf(kInstanceLabel, pod::IsLabelValue(value) ? value : ToDnsLabel(value));
}

}  // namespace jobglot::kubernetes
