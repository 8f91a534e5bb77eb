#include "translators/kube/pod/metadata.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Cursor;
using document::Node;

constexpr absl::string_view kPriorityLabel = "kueue.x-k8s.io/priority-class";
// The job has a queue, but its priority class is the pod's.
constexpr absl::string_view kPodPrioritySpelling = "kubernetes:pod-priority-class";
constexpr absl::string_view kQueueSuspendSpelling = "kubernetes:suspend-in-queue";
constexpr size_t kMaxAnnotationBytes = size_t{256} * 1024;

void WriteMetadataEntries(const StringMap& entries, absl::string_view name, absl::string_view owner,
                          Node& metadata, Report& report) {
  if (entries.empty()) return;
  const bool labels = name == "labels";
  Node& written = metadata.At(name);
  absl::flat_hash_map<std::string, std::string> earlier;
  for (const Node& entry : written.children()) earlier.emplace(entry.key(), entry.text());
  for (const auto* entry : SortedEntries(entries)) {
    const auto& [key, value] = *entry;
    const std::string field = JoinPath(JoinPath(owner, name), key);
    const bool valid = IsQualifiedName(labels ? key : absl::AsciiStrToLower(key));
    const std::string new_key = valid ? key : ToDnsLabel(key);
    const std::string new_value = !labels || IsLabelValue(value) ? value : ToDnsLabel(value);
    ReportRenamed("key", key, new_key, field, report);
    ReportRenamed("label's value", value, new_value, field, report);
    if (const auto found = earlier.find(new_key); found == earlier.end()) {
      written.Add(new_key, new_value);
    } else if (found->second != new_value) {
      report.Add(Code::kFieldDropped, field,
                 absl::StrCat("another part of the job already sets ", Quoted(key)),
                 "remove this entry, or make the two agree");
    }
  }
}

// The site chose this name, so a rewritten one is unlikely to exist there.
std::string SiteName(const std::string& name, bool valid, absl::string_view field, Report& report) {
  if (valid) return name;
  std::string written = ToDnsLabel(name);
  report.Add(
      Code::kNameUnmapped, field,
      absl::StrCat("Kubernetes does not take ", Quoted(name), " as a name, so ", Quoted(written),
                   " is written, which the cluster may not have"),
      "use the one name that the cluster has for it, or map a queue under `queues` in a profile");
  return written;
}

// Kueue's labels name its objects, and its webhook refuses a queue's that none could have.
bool IsKueueName(absl::string_view name) { return IsLabelValue(name) && IsDnsSubdomain(name); }

}  // namespace

void ReadName(const Cursor& metadata, v1::Job& job) {
  job.set_namespace_(TakeText(metadata, "namespace", "namespace"));
  job.set_name(TakeText(metadata, "name", "name"));
  if (!job.name().empty()) return;
  std::string prefix = TakeText(metadata, "generateName", "name");
  if (prefix.empty()) return;
  const bool hyphen = absl::EndsWith(prefix, "-");
  if (hyphen) prefix.pop_back();
  job.set_name(std::move(prefix));
  job.add_spellings(std::string(hyphen ? kGenerateName : kGenerateNameJoined));
}

bool GeneratesName(const v1::Job& job) {
  return HasSpelling(job, kGenerateName) || HasSpelling(job, kGenerateNameJoined);
}

void CheckName(const v1::Job& job, const std::string& written, Report& report) {
  if (job.name().empty()) {
    report.Add(Code::kAssumed, "name",
               absl::StrCat("the job has no name, so it is called ", Quoted(written)));
  } else {
    ReportRenamed("job's name", job.name(), written, "name", report);
  }
  if (!job.namespace_().empty() && !IsDnsLabel(job.namespace_())) {
    RefuseText("a namespace", job.namespace_(), kDnsRule, "namespace", report);
  }
}

bool HasLabel(const StringMap& labels, const Node& entry) {
  const auto found = labels.find(entry.key());
  return found != labels.end() && found->second == entry.text();
}

void WriteLabels(const StringMap& labels, const StringMap& annotations, absl::string_view field,
                 Node& metadata, Report& report) {
  WriteMetadataEntries(labels, "labels", field, metadata, report);
  WriteMetadataEntries(annotations, "annotations", field, metadata, report);
  size_t bytes = 0;
  for (const auto& [key, value] : annotations) bytes += key.size() + value.size();
  if (bytes > kMaxAnnotationBytes) {
    report.Add(Code::kLimitExceeded, JoinPath(field, "annotations"),
               "Kubernetes takes at most 256 KiB of annotations on an object",
               "move large values to a config map");
  }
}

void ReadQueueing(const Cursor& metadata, absl::Span<const Cursor> pod_specs, v1::Job& job) {
  const Cursor labels = metadata.Map("labels");
  if (labels && !labels.node().TextAt(kQueueLabel).empty()) {
    job.set_queue(TakeText(labels, kQueueLabel, "queue"));
    job.set_priority_class(TakeText(labels, kPriorityLabel, "priority_class"));
    if (!job.priority_class().empty()) return;
  }
  const auto class_of = [](const Cursor& spec) {
    return spec ? spec.node().TextAt("priorityClassName") : "";
  };
  const auto differs = [&](const Cursor& spec) { return class_of(spec) != class_of(pod_specs[0]); };
  if (absl::c_any_of(pod_specs, differs)) return;
  job.set_priority_class(TakeText(pod_specs[0], "priorityClassName", "priority_class"));
  for (const Cursor& spec : pod_specs) spec.At("priorityClassName").Take();
  if (!job.queue().empty() && !job.priority_class().empty()) {
    job.add_spellings(std::string(kPodPrioritySpelling));
  }
}

void WriteQueueing(const v1::Job& job, Node& metadata, Node& pod_spec, Report& report) {
  const std::string& queue = job.queue();
  const std::string& priority = job.priority_class();
  if (!queue.empty()) {
    metadata.At("labels").Set(kQueueLabel,
                              Node::String(SiteName(queue, IsKueueName(queue), "queue", report)));
  }
  if (priority.empty()) return;
  if (queue.empty() || HasSpelling(job, kPodPrioritySpelling)) {
    pod_spec.Add("priorityClassName",
                 SiteName(priority, IsDnsSubdomain(priority), "priority_class", report));
  } else {
    metadata.At("labels").Set(kPriorityLabel, Node::String(SiteName(priority, IsKueueName(priority),
                                                                    "priority_class", report)));
  }
}

void ReadSuspend(const Cursor& spec, v1::Job& job) {
  const std::optional<bool> suspend = spec.TakeBool("suspend", "suspended");
  if (suspend == true && !job.queue().empty() && !job.has_schedule()) {
    job.add_spellings(std::string(kQueueSuspendSpelling));
  } else if (suspend) {
    job.set_suspended(*suspend);
  }
}

void WriteSuspend(const v1::Job& job, Node& spec) {
  if (job.has_suspended()) {
    spec.Add("suspend", Node::Bool(job.suspended()));
  } else if (HasSpelling(job, kQueueSuspendSpelling) && !job.queue().empty() &&
             !job.has_schedule()) {
    spec.Add("suspend", Node::Bool(true));
  }
}

bool HasAdmissionGate(const v1::Job& job) {
  const auto found = job.annotations().find(std::string(kAdmissionGate));
  return found != job.annotations().end() && !found->second.empty();
}

}  // namespace jobglot::pod
