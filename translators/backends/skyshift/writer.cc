#include <cstdint>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/skyshift/backend.h"
#include "translators/backends/skyshift/pasted_text.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/backends/skyshift/spec_parts.h"
#include "translators/backends/skyshift/variables.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"
#include "translators/core/status_macros.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/container.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/requirements.h"

namespace jobglot::skyshift {
namespace {

using document::Node;
using pod::StringMap;

constexpr absl::string_view kExtension = ".skyshift.yaml";
constexpr absl::string_view kOneCluster =
    "keep the job to one Kubernetes cluster by a filter in native_configs.skyshift.placement, and "
    "then allow this";

// SkyShift has one set of labels, for the job and its replicas.
Node JoinedEntries(StringMap entries, const StringMap& of_replicas, absl::string_view name,
                   Report& report) {
  for (const auto* entry : SortedEntries(of_replicas)) {
    const bool agrees = entries.insert(*entry).first->second == entry->second;
    report.Add(agrees ? Code::kConverted : Code::kFieldDropped,
               JoinPath(JoinPath(GroupField(0), name), entry->first),
               absl::StrCat("SkyShift has one set of ", name, " for the job and its replicas"),
               agrees ? "" : "give this entry the value that the job has for it");
  }
  return document::FromStringMap(entries);
}

Node MetadataOf(const v1::Job& job, Report& report) {
  Node metadata = Node::Map();
  // A job of SkyShift's own may be meant for clusters that are not Kubernetes.
  const bool own = IsReadFrom(job, kManager);
  if (IsDnsLabel(job.name()) && (own || StaysText(job.name()))) {
    metadata.Add("name", job.name());
  } else if (!job.name().empty()) {
    const Node& name = metadata.Add("name", PlainLabel(job.name()));
    report.Add(Code::kRenamed, "name",
               absl::StrCat("SkyShift does not take ", Quoted(job.name()),
                            " as a name, so the job is called ", Quoted(name.text())));
  }
  if (!job.namespace_().empty()) {
    metadata.Add("namespace", job.namespace_());
    if (!own) CheckUnquotedText(job.namespace_(), "namespace", report);
  }
  const v1::TaskGroup& group = job.groups(0);
  Node labels = JoinedEntries(job.labels(), group.labels(), "labels", report);
  CheckLabels(job, labels, report);
  pod::AddFilled(metadata, "labels", std::move(labels));
  pod::AddFilled(metadata, "annotations",
                 JoinedEntries(job.annotations(), group.annotations(), "annotations", report));
  return metadata;
}

void WriteArray(const v1::Job& job, Node& spec, Report& report) {
  const int64_t size = SizeOf(job.array());
  spec.Add("replicas", Node::Int(size));
  if (size == 1) return report.Add(Code::kConverted, "array", "the element becomes a replica");
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "array",
             "each element becomes a replica, and SkyShift numbers those from 0 on each cluster "
             "and only on Kubernetes, so elements could run twice or not at all",
             std::string(kOneCluster));
  if (job.array().has_max_running() && job.array().max_running() < size) {
    report.Add(Code::kFieldDropped, "array.max_running", "SkyShift starts all replicas at once",
               "submit the array in parts");
  }
}

void WriteReplicas(const v1::Job& job, Node& spec, Report& report) {
  const v1::TaskGroup& group = job.groups(0);
  const int64_t replicas = ShapeOf(group).replicas;
  const std::string field = JoinPath(GroupField(0), "replicas");
  if (replicas == 0) {
    report.Add(Code::kUnsupported, field, "a SkyShift job has at least one replica", "set it to 1");
  } else if (job.has_array() && replicas > 1) {
    report.Add(Code::kUnsupported, "array",
               "SkyShift's replicas can stand for an array's elements or for a group, but not both",
               "translate each element as a job of its own");
  } else if (job.has_array()) {
    WriteArray(job, spec, report);
  } else if (replicas > 1 || group.has_replicas()) {
    spec.Add("replicas", Node::Int(replicas));
  }
  if (replicas > 1 && job.kind() != v1::JOB_KIND_SERVICE && !IsReadFrom(job, kManager)) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
               "SkyShift starts each replica by itself and tells it no host names; it numbers them "
               "from 0 on each cluster and only on Kubernetes",
               std::string(kOneCluster));
  }
}

// A rule changes the result if it would retry a job that SkyShift does not, or the reverse.
void ReportExitRules(const v1::Retries& retries, bool restarts, Report& report) {
  if (retries.exit_rules().empty()) return;
  const bool matters = absl::c_any_of(retries.exit_rules(), [&](const v1::ExitRule& rule) {
    return rule.action() != v1::EXIT_ACTION_COUNT &&
           (rule.action() == v1::EXIT_ACTION_IGNORE) != restarts;
  });
  report.Add(matters ? Code::kFieldDropped : Code::kBehaviorDiffers, "retries.exit_rules",
             restarts ? "SkyShift restarts the job after any failure, whatever its exit code"
                      : "SkyShift restarts the job after no failure, whatever its exit code",
             "act on the exit code in the job's own command");
}

// SkyShift restarts for ever or not at all.
absl::string_view RestartPolicyOf(const v1::Job& job, Report& report) {
  const v1::Retries& retries = job.retries();
  if (job.kind() == v1::JOB_KIND_SERVICE) {
    if (job.has_retries()) {
      const v1::Impact impact =
          retries.exit_rules().empty() ? v1::IMPACT_HANDLING : v1::IMPACT_RESULT;
      report.Add({Code::kFieldDropped, impact}, "retries", "a service starts again however it ends",
                 "remove this, or make it a batch job");
    }
    return "Always";
  }
  const bool restarts = retries.in_place() && (!retries.has_limit() || retries.limit() > 0);
  if (retries.limit() > 0) {
    report.Add(Code::kBehaviorDiffers, "retries.limit",
               restarts ? "SkyShift counts no failures, and restarts the job until it succeeds"
                        : "SkyShift counts no failures, so the job is not retried",
               "set the limit to 0, or unset it and set retries.in_place to retry without end");
  } else if (retries.in_place() && !restarts) {
    report.Add(Code::kConverted, "retries.in_place", "with a limit of 0, nothing restarts");
  }
  ReportExitRules(retries, restarts, report);
  if (retries.has_count_lost_nodes()) {
    report.Add(Code::kAssumed, "retries.count_lost_nodes",
               "what follows the loss of a node is left to SkyShift");
  }
  const bool several = job.has_array() || ShapeOf(job.groups(0)).replicas > 1;
  if (several && retries.scope() == v1::RETRY_SCOPE_JOB) {
    report.Add(Code::kBehaviorDiffers, "retries.scope", "a replica that fails stops no other",
               "set retries.scope to RETRY_SCOPE_ELEMENT");
  } else if (!several && retries.scope() == v1::RETRY_SCOPE_ELEMENT) {
    report.Add(Code::kConverted, "retries.scope",
               "there is one replica, so its count is the job's");
  }
  return restarts ? "OnFailure" : "Never";
}

void WriteProgram(const v1::Job& job, Node& spec, Report& report) {
  const v1::Container& container = job.groups(0).containers(0);
  Variables variables(job, report);
  Node envs = Node::Map();
  for (const Variable& each : variables.all()) {
    if (each.value.expands) continue;
    CheckQuotedText(job, each.value.text, each.field, report);
    if (!IsShellName(each.name) && !IsReadFrom(job, kManager)) {
      report.Add(
          {Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, each.field,
          absl::StrCat("SkyShift starts the program through /bin/sh, which may not pass on a "
                       "variable called ",
                       Quoted(each.name)),
          "use only letters, digits and underscores in the name");
    }
    if (!IsReadFrom(job, kManager)) CheckUnquotedText(each.name, each.field, report);
    envs.Add(each.name, each.value.text);
  }
  pod::AddFilled(spec, "envs", std::move(envs));
  const std::string field = ContainerId().Field(container.script().empty() ? "command" : "script");
  const std::string run = ProtectRun(job, WriteRun(container, variables, report), field, report);
  CheckQuotedText(job, run, field, report);
  pod::AddText(spec, "run", run);
}

Node PortsOf(const v1::Container& container, Report& report) {
  Node ports = Node::List();
  for (int i = 0; i < container.ports_size(); ++i) {
    const v1::Port& port = container.ports(i);
    ports.Append(Node::Int(port.port()));
    if (port.protocol() <= v1::PROTOCOL_TCP) continue;
    report.Add(Code::kFieldDropped,
               JoinPath(JoinPath(ContainerId().Field(), "ports", i), "protocol"),
               "SkyShift declares every port as TCP", "name the protocol in a SkyShift Service");
  }
  return ports;
}

Node SpecOf(const v1::Job& job, Report& report) {
  const v1::TaskGroup& group = job.groups(0);
  const v1::Container& container = group.containers(0);
  for (int i = 1; i < group.containers_size(); ++i) {
    report.Add(Code::kFieldDropped, ContainerId{.index = i}.Field(),
               "a SkyShift job has one container, so this one does not run",
               "make it a job of its own");
  }
  Node spec = Node::Map();
  if (!container.image().empty()) {
    spec.Add("image", container.image());
    if (!IsImage(container.image())) {
      report.Add(Code::kInvalidValue, ContainerId().Field("image"),
                 absl::StrCat("SkyShift does not take ", Quoted(container.image()), " as an image"),
                 std::string(kImageRule));
    }
  }
  if (container.pull_policy() != v1::PULL_POLICY_UNSPECIFIED) {
    spec.Add("image_pull_policy", pod::kPullPolicies.at(container.pull_policy() - 1));
  }
  WriteReplicas(job, spec, report);
  spec.Add("restart_policy", RestartPolicyOf(job, report));
  pod::AddFilled(spec, "resources", WriteResources(group, report));
  pod::AddFilled(spec, "ports", PortsOf(container, report));
  pod::AddFilled(spec, "volumes", WriteVolumes(job, report));
  WriteProgram(job, spec, report);
  WriteNative(job, spec, report);
  return spec;
}

}  // namespace

absl::StatusOr<std::vector<v1::Document>> WriteJob(const v1::Job& job, const Context& context,
                                                   Report& report) {
  const Limits& limits = context.limits;
  if (job.groups_size() > 1) {
    report.Add(Code::kUnsupported, "groups",
               "a SkyShift job has one kind of replica, and this job has several groups",
               "translate each group as a job of its own");
    return report.status();
  }
  if (job.has_array() && SizeOf(job.array()) > limits.replicas) {
    report.Add(Code::kLimitExceeded, "array",
               absl::StrCat("each element becomes a replica, and the limit is ", limits.replicas),
               "submit the array in parts");
  }
  std::vector<v1::Document> documents;
  for (int i = 0; i < job.companions_size(); ++i) {
    if (job.companions(i).manager() != kManager) continue;
    const Node companion = document::FromStruct(job.companions(i).object());
    if (companion.TextAt("kind").empty()) {
      report.Add(Code::kMissingField, JoinPath("", "companions", i),
                 "a SkyShift object needs a kind", "add one");
    }
    pod::NoteProvided(companion, job.namespace_(), report);
    documents.emplace_back(pod::ToDocument(companion, report, kExtension))
        .set_role(v1::ROLE_COMPANION);
  }
  Node object = pod::MapOf("kind", "Job");
  pod::AddFilled(object, "metadata", MetadataOf(job, report));
  object.Add("spec", SpecOf(job, report));
  documents.push_back(pod::ToDocument(object, report, kExtension));
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return documents;
}

}  // namespace jobglot::skyshift
