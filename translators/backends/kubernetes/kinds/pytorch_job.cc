// Kubeflow's PyTorchJob. The rules are those of its operator, in pkg/controller.v1/pytorch and
// pkg/webhooks/pytorch of kubeflow/trainer 1.9.
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "runtime/contract.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/roles.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/emulation/runtime_call.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/pod_template.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

constexpr RoleForm kTorchRoles = {"pytorchReplicaSpecs", "Master"};
// Each pod has a Service of its own name.
constexpr PodNaming kTorchNaming = {kRoleNameLabel, kRoleIndexLabel};
constexpr absl::string_view kTorchContainer = "pytorch";
constexpr int32_t kTorchPort = 23456;

RuntimeFit TorchRuntimeFit(absl::string_view name) {
  return {absl::StrCat(name, "-key"), "key", "--unset=PET_NNODES --unset=PET_NPROC_PER_NODE\n"};
}

// One group alone is the workers, so that the job waits for all its replicas.
bool HasMaster(const v1::Job& job) {
  return job.groups_size() > 1 || (job.groups(0).name() == "master" && PodCountOf(job) == 1);
}

std::vector<NamedPods> TorchPodsOf(const v1::Job& job) {
  std::vector<NamedPods> pods;
  for (const v1::TaskGroup& group : job.groups()) {
    pods.push_back({pods.empty() && HasMaster(job) ? "master" : "worker", ReplicasOf(group)});
  }
  return pods;
}

pod::Facts TorchFactsOf(const v1::Job& job, const Instance& instance, int group) {
  const std::vector<NamedPods> pods = TorchPodsOf(job);
  return FactsOfPods(SharedFactsOf(job, instance, kTorchNaming, pods), instance, kTorchNaming,
                     {pods[group]});
}

absl::string_view TorchPolicyOf(const Node& role) {
  const absl::string_view policy = role.TextAt("restartPolicy");
  return policy.empty() ? "OnFailure" : policy;
}

// The first role's policy is the job's. Another one stays native, as do Always and ExitCode.
void ReadTorchRetries(const Cursor& object, absl::Span<const Cursor> roles, v1::Job& job) {
  const absl::string_view policy = TorchPolicyOf(roles[0].node());
  if (policy != "OnFailure" && policy != "Never") return;
  for (const Cursor& role : roles) {
    if (TorchPolicyOf(role.node()) == policy) role.At("restartPolicy").For("retries").Take();
  }
  v1::Retries& retries = *job.mutable_retries();
  if (policy == "Never") return retries.set_limit(0);
  retries.set_in_place(true);
  const Cursor run_policy = object.Map("spec").Map("runPolicy");
  if (const auto limit = run_policy.TakeInt32("backoffLimit", "retries.limit"))
    retries.set_limit(*limit);
}

void ReadPyTorchJob(const Cursor& object, v1::Job& job, SourceMap& origins) {
  const std::vector<Cursor> roles = FindRoles(kTorchRoles, object);
  if (roles.empty()) return;
  ReadRoles(object, roles, job);
  ReadGang(object, job);
  ReadTorchRetries(object, roles, job);
  for (int i = 0; i < job.groups_size(); ++i) {
    pod::ReadTemplate(roles[i].Map("template"), TorchFactsOf(job, {job.name()}, i), i, job,
                      origins);
    if (HasNamed(job.groups(i).containers(), kTorchContainer)) continue;
    pod::PodSpecOf(roles[i])
        .At("containers")
        .Add(Code::kSuspiciousValue,
             "the operator refuses a role that has no container called \"pytorch\"",
             "rename the main container");
  }
  RemoveRuntimeFit(TorchRuntimeFit(job.name()), job);
}

// Reports what changes for a job that was not written for this operator.
void ReportTorchAdditions(const v1::Job& job, const Instance& instance, Report& report) {
  ReportReplacedVariables(job, {"PET_NNODES", "PET_NPROC_PER_NODE"}, report);
  if (HasMaster(job)) {
    ReportReplacedVariables(job,
                            {"MASTER_ADDR", "MASTER_PORT", "PET_MASTER_ADDR", "PET_MASTER_PORT",
                             "PET_NODE_RANK", "RANK", "WORLD_SIZE"},
                            report);
  }
  const v1::Container& first = job.groups(0).containers(0);
  if (emulation::RunsUnderRuntime(first)) {
    if (PodCountOf(job) == 1 || HasNamed(first.env(), contract::kKeyVariable)) return;
    report.Add(
        Code::kHostDependency, JoinPath(GroupField(0), "replicas"),
        "the replicas prove a key to each other, and a PyTorchJob gives its pods none",
        absl::StrCat("run `kubectl create secret generic ", TorchRuntimeFit(instance.name).secret,
                     " --from-literal=key=$(openssl rand -hex 32)` first"));
  } else if (!UsesOperator(job) && RunsTorchrun(first) &&
             NativeSpecOf(job).Find("nprocPerNode") == nullptr &&
             !(Mentions(first, "nnodes") && Mentions(first, "nproc"))) {
    report.Add(
        {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, ContainerId().Field("command"),
        "the operator sets PET_NNODES and PET_NPROC_PER_NODE, which change torchrun's defaults",
        "give torchrun both --nnodes and --nproc-per-node");
  }
}

void NameTorchContainer(int index, v1::Job& job, Report& report) {
  v1::TaskGroup& group = *job.mutable_groups(index);
  if (HasNamed(group.containers(), kTorchContainer)) return;
  const std::string field = ContainerId{index}.Field("name");
  if (HasNamed(group.init_containers(), kTorchContainer)) {
    return report.Add(Code::kConflict, field,
                      "the main container must be called \"pytorch\", and an init container is",
                      "rename the init container");
  }
  v1::Container& first = *group.mutable_containers(0);
  if (!first.name().empty()) {
    report.Add(Code::kRenamed, field,
               "the operator wants the main container to be called \"pytorch\"");
  }
  first.set_name(std::string(kTorchContainer));
}

void WritePyTorchJob(const v1::Job& given, const Instance& instance, Node& object, Report& report) {
  if (!CheckRoles(kTorchRoles, given, report)) return;
  ReportTorchAdditions(given, instance, report);
  v1::Job job = given;
  AddRuntimeFit(TorchRuntimeFit(instance.name), job);
  const absl::string_view policy = RestartPolicyFor(job, instance, /*keeps_pods=*/true, report);
  const bool has_limit = policy == "OnFailure" && job.retries().has_limit();
  const Node pod_spec = StartRoles(
      job, has_limit ? std::optional(job.retries().limit()) : std::nullopt, object, report);
  for (int i = 0; i < job.groups_size(); ++i) {
    const absl::string_view name = i == 0 && HasMaster(job) ? kTorchRoles.leader : kWorkerRole;
    ReportGroupName(job, i, absl::AsciiStrToLower(name), report);
    if (!UsesOperator(job)) NameTorchContainer(i, job, report);
    // Workers that leave their policy out restart, even beside a master that does not.
    const bool implied = i > 0 && HasSpelling(job.groups(i), kImpliedPolicy);
    AddRole(
        kTorchRoles, {name, i, ReplicasOf(job.groups(i)), implied ? "" : policy}, job,
        pod::WriteTemplate(job, i, TorchFactsOf(job, instance, i), Node::Map(), pod_spec, report),
        object);
  }
}

// Leaves torchrun's counts to the operator, where it would give the ones that the job has.
void AdoptAsPyTorchJob(v1::Job& job, Node& spec) {
  AdoptRunPolicy(job, spec);
  if (job.groups_size() > 1 || job.groups(0).containers_size() > 1) return;
  auto& variables = *job.mutable_groups(0)->mutable_containers(0)->mutable_env();
  std::string nodes;
  std::string processes;
  for (const v1::EnvVar& each : variables) {
    // The operator's variables come last, where no other can refer to them.
    if (absl::StrContains(each.value(), "$(PET_")) return;
    if (each.name() == "PET_NNODES") nodes = each.value();
    if (each.name() == "PET_NPROC_PER_NODE") processes = each.value();
  }
  if (nodes != absl::StrCat(PodCountOf(job)) || processes.empty()) return;
  spec.Set("nprocPerNode", Node::String(processes));
  EraseIf(variables, [](const v1::EnvVar& each) {
    return each.name() == "PET_NNODES" || each.name() == "PET_NPROC_PER_NODE";
  });
}

std::string TorchPortOf(const v1::TaskGroup& group) {
  for (const v1::Container& container : group.containers()) {
    for (const v1::Port& port : container.ports()) {
      if (container.name() == kTorchContainer && port.name() == "pytorchjob-port")
        return absl::StrCat(port.port());
    }
  }
  return absl::StrCat(kTorchPort);
}

// "MIN:MAX". Either stands in for the other, and the workers for both.
std::string ElasticNodesOf(const Node& elastic, int64_t workers) {
  const int64_t most =
      pod::CountAt(elastic, "maxReplicas", pod::CountAt(elastic, "minReplicas", workers));
  return absl::StrCat(pod::CountAt(elastic, "minReplicas", most), ":", most);
}

// The position of the pod at which the workers meet, unless that is a host outside the job.
std::optional<int64_t> RendezvousPodOf(const v1::Job& job, const Node& elastic) {
  absl::string_view host = elastic.TextAt("rdzvHost");
  if (host.empty()) return PodsBefore(job, job.groups_size() - 1);
  host = host.substr(0, host.find('.'));
  for (int i = 0; i < job.groups_size(); ++i) {
    absl::string_view rank = host;
    int64_t number = 0;
    if (absl::ConsumePrefix(&rank, absl::StrCat(job.name(), "-", job.groups(i).name(), "-")) &&
        absl::SimpleAtoi(rank, &number) && number >= 0 && number < ReplicasOf(job.groups(i)))
      return PodsBefore(job, i) + number;
  }
  return std::nullopt;
}

void AddElasticVariables(const v1::Job& job, const Node& elastic,
                         std::vector<GivenVariable>& variables) {
  const int last = job.groups_size() - 1;
  std::string port(elastic.TextAt("rdzvPort"));
  if (port.empty()) port = TorchPortOf(job.groups(last));
  if (const std::optional<int64_t> pod = RendezvousPodOf(job, elastic)) {
    variables.push_back({.name = "PET_RDZV_ENDPOINT", .hosts = HostRange{*pod, 1, "", ":" + port}});
  } else {
    variables.push_back({"PET_RDZV_ENDPOINT", absl::StrCat(elastic.TextAt("rdzvHost"), ":", port)});
  }
  const absl::string_view backend = elastic.TextAt("rdzvBackend");
  variables.push_back({"PET_RDZV_BACKEND", backend.empty() ? "c10d" : std::string(backend)});
  variables.push_back({"PET_NNODES", ElasticNodesOf(elastic, ReplicasOf(job.groups(last)))});
  for (const auto& [key, name] :
       {std::pair{"maxRestarts", "PET_MAX_RESTARTS"}, {"rdzvId", "PET_RDZV_ID"}}) {
    if (elastic.Find(key) != nullptr) variables.push_back({name, std::string(elastic.TextAt(key))});
  }
  std::vector<std::string> settings;
  for (const Node& each : Below(elastic, {"rdzvConf"}).children()) {
    settings.push_back(absl::StrCat(each.TextAt("key"), "=", each.TextAt("value")));
  }
  if (!settings.empty()) variables.push_back({"PET_RDZV_CONF", absl::StrJoin(settings, ",")});
  if (Below(elastic, {"standalone"}).as_bool()) variables.push_back({"PET_STANDALONE", ""});
}

void ReportElasticLosses(const v1::Job& job, const Node& elastic, Report& report) {
  if (!Below(elastic, {"metrics"}).empty()) {
    report.Add(Code::kNativeNotApplied, NativeSpecField("elasticPolicy.metrics"),
               "nothing adds or removes workers there, so their number stays as it is",
               "set the workers' replicas to the size that you want");
  }
  if (RendezvousPodOf(job, elastic)) return;
  const absl::string_view host = elastic.TextAt("rdzvHost");
  report.Add(
      Code::kHostDependency, NativeSpecField("elasticPolicy.rdzvHost"),
      absl::StrCat("the workers meet at ", Quoted(host), ", which they must be able to reach"),
      "to have them meet at the first worker, remove rdzvHost and use rdzvBackend: c10d");
}

// Carries the policies that the reader has left native.
void ExpectTorchRetries(v1::Job& job, Node& spec, Report& report) {
  constexpr int32_t kFirstSignalStatus = 128;
  Node run_policy = Below(spec, {"runPolicy"});
  if (Node* stated = spec.Find("runPolicy")) stated->Erase("backoffLimit");
  for (Node& role : ChildrenAt(spec, kTorchRoles.key)) {
    const std::string policy(role.TextAt("restartPolicy"));
    if (policy == "Never" && job.retries().in_place()) {
      ReportRestartOfNever(
          NativeSpecField(absl::StrCat(kTorchRoles.key, ".", role.key(), ".restartPolicy")),
          report);
      role.Erase("restartPolicy");
    } else if (policy == "Always") {
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT},
                 NativeSpecField(absl::StrCat(kTorchRoles.key, ".", role.key(), ".restartPolicy")),
                 "these pods start again even after they succeed, and there they end",
                 "use OnFailure, if they are meant to end");
      role.Erase("restartPolicy");
      if (!job.has_retries()) job.mutable_retries()->set_in_place(true);
    } else if (policy == "ExitCode" &&
               (!job.has_retries() || !job.retries().exit_rules().empty())) {
      role.Erase("restartPolicy");
      if (job.has_retries()) continue;
      v1::Retries& retries = *job.mutable_retries();
      retries.set_limit(
          pod::CountAt(run_policy, "backoffLimit", std::numeric_limits<int32_t>::max()));
      v1::ExitRule& rule = *retries.add_exit_rules();
      rule.set_action(v1::EXIT_ACTION_FAIL_JOB);
      for (int32_t code = 1; code < kFirstSignalStatus; ++code) rule.add_codes(code);
    }
  }
  if (!job.has_retries()) job.mutable_retries()->set_in_place(true);
  RestartWithoutLimit(job);
}

Expectations ExpectOfPyTorchJob(v1::Job& job, Node& spec, Report& report) {
  const Node elastic = Extract(spec, "elasticPolicy");
  std::string processes = Extract(spec, "nprocPerNode").text();
  int32_t per_pod = 1;
  if (!absl::SimpleAtoi(processes, &per_pod)) per_pod = 1;
  if (processes.empty()) processes = std::string(elastic.TextAt("nProcPerNode"));
  const absl::string_view cleaning = Below(spec, {"runPolicy"}).TextAt("cleanPodPolicy");
  Expectations given{.variables = {{"PYTHONUNBUFFERED", "1"}},
                     .any_pod_decides = elastic.is_map() && !HasMaster(job),
                     .leaves_pods_running = cleaning.empty() || cleaning == "None"};
  std::vector<GivenVariable>& variables = given.variables;
  if (HasMaster(job)) {
    for (const std::string prefix : {"", "PET_"}) {
      variables.push_back({.name = prefix + "MASTER_ADDR", .hosts = HostRange()});
      variables.push_back({prefix + "MASTER_PORT", TorchPortOf(job.groups(0))});
    }
    variables.push_back({"WORLD_SIZE", absl::StrCat(PodCountOf(job) * per_pod)});
    for (int i = 0; i < job.groups_size(); ++i) {
      given.group_variables.push_back(
          {{.name = "RANK", .index_from = i}, {.name = "PET_NODE_RANK", .index_from = i}});
    }
  }
  variables.push_back({"PET_NPROC_PER_NODE", processes.empty() ? "auto" : processes});
  if (elastic.is_map()) {
    AddElasticVariables(job, elastic, variables);
    ReportElasticLosses(job, elastic, report);
  } else {
    variables.push_back({"PET_NNODES", absl::StrCat(PodCountOf(job))});
  }
  ExpectTorchRetries(job, spec, report);
  return given;
}

}  // namespace

const OperatorKind& PyTorchJobKind() {
  static constexpr OperatorKind kKind = {
      .choice = "pytorchjob",
      .type = "PyTorchJob",
      .upgrade = [](Node& object, v1::Job& /*job*/) { NormalizeRoles(kTorchRoles, object); },
      .read = ReadPyTorchJob,
      .write = WritePyTorchJob,
      .adopt = AdoptAsPyTorchJob,
      .expect = ExpectOfPyTorchJob};
  return kKind;
}

}  // namespace jobglot::kubernetes
