#include "translators/backends/kubernetes/kinds/roles.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "runtime/contract.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/emulation/runtime_call.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_template.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

// The position of the settings in the runtime's command.
constexpr int kRuntimeSettings = 2;

}  // namespace

void NormalizeRoles(const RoleForm& form, Node& object) {
  Node* roles = NodeAt(object, {"spec", form.key});
  if (roles == nullptr || !roles->is_map()) return;
  for (const absl::string_view name : {form.leader, kWorkerRole}) {
    for (Node& role : roles->children()) {
      if (roles->Find(name) == nullptr && absl::EqualsIgnoreCase(role.key(), name))
        role.set_key(name);
    }
  }
}

std::vector<Cursor> FindRoles(const RoleForm& form, const Cursor& object) {
  const Cursor all = object.Map("spec").Map(form.key);
  all.For("groups");
  const std::array<absl::string_view, 2> names = {form.leader, kWorkerRole};
  for (const Cursor& role : all.Children()) {
    if (!role || absl::c_linear_search(names, role.node().key())) continue;
    role.Add(Code::kInvalidValue, absl::StrCat("there is no role ", Quoted(role.node().key())),
             ListNames(role.node().key(), names));
    return {};
  }
  std::vector<Cursor> roles;
  for (const absl::string_view name : names) {
    if (const Cursor role = all.Map(name)) roles.push_back(role);
  }
  if (roles.empty()) {
    all.Add(Code::kMissingField, absl::StrCat(form.key, " has no role"),
            absl::StrCat("add ", form.leader, " or Worker, or check the indentation"));
  } else if (const Cursor count = all.Map(form.leader).At("replicas");
             count && count.node().as_int() != 1) {
    count.Add(Code::kInvalidValue, absl::StrCat("the operator takes only one ", form.leader),
              "set it to 1, and add the other pods to Worker");
  }
  return roles;
}

void ReadRoles(const Cursor& object, absl::Span<const Cursor> roles, v1::Job& job) {
  std::vector<Cursor> pod_specs;
  for (const Cursor& role : roles) {
    v1::TaskGroup& group = *job.add_groups();
    group.set_name(absl::AsciiStrToLower(role.node().key()));
    if (job.groups_size() > 1) group.set_auxiliary(true);
    if (const auto replicas =
            role.For(GroupField(job.groups_size() - 1)).TakeInt32("replicas", "replicas"))
      group.set_replicas(*replicas);
    if (!role.At("restartPolicy")) group.add_spellings(std::string(kImpliedPolicy));
    pod_specs.push_back(pod::PodSpecOf(role));
  }
  if (auto limit = pod::TakeSharedDeadline(pod_specs, "time_limit"))
    *job.mutable_time_limit() = *limit;
  pod::ReadQueueing(object.Map("metadata"), pod_specs, job);
  const Cursor policy = object.Map("spec").Map("runPolicy");
  if (auto limit = pod::TakeSeconds(policy, "activeDeadlineSeconds", "deadline")) {
    *job.mutable_deadline() = *std::move(limit);
  }
  pod::ReadSuspend(policy, job);
  pod::ReadLabels(object.Map("metadata"), job);
}

void ReadGang(const Cursor& object, v1::Job& job) {
  const Cursor policy = object.Map("spec").Map("runPolicy").Map("schedulingPolicy");
  if (pod::TakeIf(policy, "minAvailable", Node::Int(PodCountOf(job)))) {
    job.add_spellings(std::string(kGangSpelling));
  }
}

bool CheckRoles(const RoleForm& form, const v1::Job& job, Report& report) {
  if (job.groups_size() == 1) return true;
  if (job.groups_size() > 2 || ReplicasOf(job.groups(0)) != 1 || job.groups(0).auxiliary() ||
      (ReplicasOf(job.groups(1)) == 0 && !UsesOperator(job))) {
    report.Add(Code::kUnsupported, "groups",
               absl::StrCat("this kind has one ", form.leader,
                            " pod, which decides the outcome, and one group of workers"),
               "use kubernetes:volcano or kubernetes:trainjob, which take any groups");
    return false;
  }
  if (!job.groups(1).auxiliary() && !emulation::RunsUnderRuntime(job)) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, JoinPath(GroupField(1), "auxiliary"),
               "the job succeeds when its first group does, whatever becomes of this one",
               "make this group auxiliary, or use kubernetes:volcano or kubernetes:trainjob");
  }
  return true;
}

Node StartRoles(const v1::Job& job, std::optional<int32_t> backoff_limit, Node& object,
                Report& report) {
  Node pod_spec = Node::Map();
  pod::WriteQueueing(job, object.At("metadata"), pod_spec, report);
  pod::WriteTimeLimit(job, pod_spec, report);
  pod::WriteLabels(job.labels(), job.annotations(), "", object.At("metadata"), report);
  Node policy = Node::Map();
  pod::WriteSuspend(job, policy);
  if (backoff_limit) policy.Add("backoffLimit", Node::Int(*backoff_limit));
  if (job.has_deadline()) policy.Add("activeDeadlineSeconds", Node::Int(job.deadline().seconds()));
  if (HasSpelling(job, kGangSpelling)) {
    policy.At("schedulingPolicy").Add("minAvailable", Node::Int(PodCountOf(job)));
  }
  pod::AddFilled(object.Add("spec", Node::Map()), "runPolicy", std::move(policy));
  return pod_spec;
}

absl::string_view RestartPolicyFor(const v1::Job& job, const Instance& instance, bool keeps_pods,
                                   Report& report) {
  const v1::Retries& retries = job.retries();
  ReportRetryLosses(job, instance, report);
  if (!instance.element && retries.scope() == v1::RETRY_SCOPE_ELEMENT) {
    report.Add(Code::kBehaviorDiffers, "retries.scope",
               "all pods share one count of failures, and passing it fails the job",
               "raise the limit, or use kubernetes:job");
  }
  if (retries.in_place()) return "OnFailure";
  if (!retries.has_limit()) return "";
  if (retries.limit() == 0 || !keeps_pods) return "Never";
  report.Add(Code::kBehaviorDiffers, "retries.limit",
             "only the container that failed starts again, and it keeps its node and its volumes",
             "set retries.in_place, or use kubernetes:job");
  return "OnFailure";
}

Node& AddRole(const RoleForm& form, const Role& role, const v1::Job& job, Node pods, Node& object) {
  const v1::TaskGroup& group = job.groups(role.group);
  Node& written = object.At("spec").At(form.key).Add(role.name, Node::Map());
  if (group.has_replicas() || role.replicas != 1 || !UsesOperator(job)) {
    written.Add("replicas", Node::Int(role.replicas));
  }
  // Both operators restart a container that fails, unless it is an MPIJob's worker.
  const bool implied = role.restart_policy == "OnFailure" && HasSpelling(group, kImpliedPolicy);
  if (!implied && pod::FindNative(job.native_configs(),
                                  {"spec", form.key, role.name, "restartPolicy"}) == nullptr) {
    pod::AddText(written, "restartPolicy", role.restart_policy);
  }
  return written.Add("template", std::move(pods));
}

void AdoptRunPolicy(const v1::Job& job, Node& native_spec) {
  if (job.groups_size() == 2 && job.groups(1).auxiliary())
    native_spec.At("runPolicy").Set("cleanPodPolicy", Node::String("Running"));
  if (Node seconds = Extract(native_spec, kLifetimeKey); !seconds.is_null()) {
    native_spec.At("runPolicy").Set(kLifetimeKey, std::move(seconds));
  }
}

void AddRuntimeFit(const RuntimeFit& fit, v1::Job& job) {
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    v1::Container& container = *group.mutable_containers(0);
    if (!emulation::RunsUnderRuntime(container)) continue;
    absl::StrAppend(container.mutable_command(kRuntimeSettings), fit.settings);
    if (PodCountOf(job) == 1 || HasNamed(container.env(), contract::kKeyVariable)) continue;
    v1::KeyReference& key = *AppendVariable(container, contract::kKeyVariable).mutable_secret();
    key.set_name(fit.secret);
    key.set_key(fit.key);
  }
}

void RemoveRuntimeFit(const RuntimeFit& fit, v1::Job& job) {
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    if (group.containers().empty() || !emulation::RunsUnderRuntime(group.containers(0))) continue;
    v1::Container& container = *group.mutable_containers(0);
    container.set_command(
        kRuntimeSettings,
        std::string(absl::StripSuffix(container.command(kRuntimeSettings), fit.settings)));
    EraseIf(*container.mutable_env(), [&](const v1::EnvVar& variable) {
      return variable.name() == contract::kKeyVariable && variable.secret().name() == fit.secret &&
             variable.secret().key() == fit.key;
    });
  }
}

}  // namespace jobglot::kubernetes
