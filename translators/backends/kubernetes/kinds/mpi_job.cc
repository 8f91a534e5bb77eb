// Kubeflow's MPIJob. The rules are those of kubeflow/mpi-operator, in pkg/controller and
// pkg/apis/kubeflow/validation.
//
// A job with one group of replicas is written with the first as the launcher, which then counts as
// a worker, and the others as the workers.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/roles.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/emulation/runtime_call.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_template.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

constexpr RoleForm kMpiRoles = {"mpiReplicaSpecs", "Launcher"};
constexpr absl::string_view kFirstVersionSpelling = "kubernetes:mpijob-v1";
// The backoffLimit is written out, although it is the default.
constexpr absl::string_view kStatedLimitSpelling = "kubernetes:mpijob-stated-limit";
constexpr absl::string_view kRankVariable = "JOBGLOT_RANK";
// That of the launcher's Job.
constexpr int32_t kLauncherRetries = 6;

// The operator makes this Secret for each MPIJob.
RuntimeFit MpiRuntimeFit(absl::string_view name) {
  return {absl::StrCat(name, "-ssh"), "ssh-privatekey",
          "--unset=OMPI_MCA_orte_default_hostfile --unset=OMPI_MCA_orte_keep_fqdn_hostnames\n"
          "--unset=OMPI_MCA_orte_set_default_slots --unset=OMPI_MCA_plm_rsh_args\n"};
}

// Where the launcher is a worker, the index label counts through both roles. It is then the rank
// only if they are one group.
pod::Facts MpiFactsOf(const v1::Job& job, const Instance& instance, int group,
                      bool launcher_is_worker) {
  const bool one_group = job.groups_size() == 1;
  const bool has_rank = one_group ? PodCountOf(job) > 1 : group == 1 && !launcher_is_worker;
  const PodNaming naming = {kRoleNameLabel, has_rank ? kRoleIndexLabel : "", "", true};
  const std::array<NamedPods, 2> pods = {{{"launcher", 1, false}, {"worker", PodCountOf(job) - 1}}};
  const absl::Span<const NamedPods> all = pods;
  return FactsOfPods(SharedFactsOf(job, instance, naming, all), instance, naming,
                     one_group ? all : all.subspan(group, 1));
}

// Version 1 had the run policy in the spec itself, and did not start its launcher again.
void UpgradeMpiJob(Node& object, v1::Job& job) {
  NormalizeRoles(kMpiRoles, object);
  Node* spec = NodeAt(object, {"spec"});
  if (object.TextAt("apiVersion") != "kubeflow.org/v1" || spec == nullptr || !spec->is_map())
    return;
  job.add_spellings(std::string(kFirstVersionSpelling));
  if (const Node* policy = NodeAt(*spec, {"runPolicy"}); policy != nullptr && !policy->is_map())
    return;
  for (const absl::string_view key : {"activeDeadlineSeconds", "backoffLimit", "cleanPodPolicy"}) {
    if (Node value = Extract(*spec, key); !value.is_null())
      spec->At("runPolicy").Set(key, std::move(value));
  }
  Node* launcher = NodeAt(*spec, {kMpiRoles.key, kMpiRoles.leader});
  if (launcher == nullptr || !launcher->is_map()) return;
  if (launcher->TextAt("restartPolicy").empty())
    launcher->Set("restartPolicy", Node::String("Never"));
  if (launcher->TextAt("restartPolicy") == "Never" &&
      NodeAt(*spec, {"runPolicy", "backoffLimit"}) == nullptr) {
    spec->At("runPolicy").Set("backoffLimit", Node::Int(0));
  }
}

bool Lists(const Node& owner, absl::string_view list, absl::string_view name) {
  return absl::c_any_of(Below(owner, {list}).children(),
                        [&](const Node& each) { return each.TextAt("name") == name; });
}

// Declares those of the operator's volumes that a template mounts, since a job must have them.
void DeclareOperatorVolumes(Node& object) {
  Node* spec = NodeAt(object, {"spec"});
  if (spec == nullptr) return;
  for (Node& role : ChildrenAt(*spec, kMpiRoles.key)) {
    Node* pods = NodeAt(role, {"template", "spec"});
    for (const absl::string_view volume : kMpiOperatorVolumes) {
      const auto mounts = [&](const Node& each) { return Lists(each, "volumeMounts", volume); };
      if (pods == nullptr || Lists(*pods, "volumes", volume) ||
          (absl::c_none_of(ChildrenAt(*pods, "initContainers"), mounts) &&
           absl::c_none_of(ChildrenAt(*pods, "containers"), mounts)))
        continue;
      pods->At("volumes").Append(pod::MapOf("name", volume)).Add("emptyDir", Node::Map());
    }
  }
}

void RemoveOperatorVolumes(const v1::Job& /*job*/, Node& object, Report& /*report*/) {
  for (Node& role : ChildrenAt(object.At("spec"), kMpiRoles.key)) {
    Node* pods = NodeAt(role, {"template", "spec"});
    if (pods == nullptr || ChildrenAt(*pods, "volumes").empty()) continue;
    EraseChildren(*pods, "volumes", [](const Node& volume) {
      return absl::c_linear_search(kMpiOperatorVolumes, volume.TextAt("name")) &&
             volume.Find("emptyDir") != nullptr;
    });
  }
}

// Whether the two roles are the replicas of one group, as the writer splits them.
bool IsOneGroup(const Cursor& spec, absl::Span<const Cursor> roles) {
  if (roles.size() != 2 || !pod::Holds(spec.At("runLauncherAsWorker"), Node::Bool(true)))
    return false;
  const Node& launcher = roles[0].node();
  const Node& worker = roles[1].node();
  const Node& containers = Below(launcher, {"template", "spec", "containers"});
  const int64_t workers = IntegerAt(worker, {"replicas"});
  return workers > 0 && workers < std::numeric_limits<int32_t>::max() && !containers.empty() &&
         worker.children().size() == launcher.children().size() &&
         Below(launcher, {"template"}) == Below(worker, {"template"}) &&
         launcher.TextAt("restartPolicy") == worker.TextAt("restartPolicy") &&
         absl::c_any_of(Below(containers.children()[0], {"env"}).children(),
                        [](const Node& each) { return each.TextAt("name") == kRankVariable; });
}

// The retries are the launcher's. The workers' policy stays native.
void ReadMpiRetries(const Cursor& spec, const Cursor& launcher, v1::Job& job) {
  v1::Retries& retries = *job.mutable_retries();
  retries.set_in_place(
      pod::TakeChoice(launcher, "restartPolicy", {"Never", "OnFailure"}, "retries") != 1);
  const auto limit = spec.Map("runPolicy").TakeInt32("backoffLimit", "retries.limit");
  retries.set_limit(limit.value_or(kLauncherRetries));
  if (limit == kLauncherRetries) job.add_spellings(std::string(kStatedLimitSpelling));
}

void ReadMpiJob(const Cursor& object, v1::Job& job, SourceMap& origins) {
  const Cursor spec = object.Map("spec");
  std::vector<Cursor> roles = FindRoles(kMpiRoles, object);
  if (roles.empty()) return;
  if (roles[0].node().key() != kMpiRoles.leader) {
    return spec.At(kMpiRoles.key)
        .Add(Code::kMissingField, "the MPIJob has no Launcher", "add the role that runs mpirun");
  }
  int64_t merged_workers = 0;
  if (IsOneGroup(spec, roles)) {
    merged_workers = IntegerAt(roles[1].node(), {"replicas"});
    roles[1].node().set_taken();
    roles.pop_back();
    spec.At("runLauncherAsWorker").Take();
  }
  ReadRoles(object, roles, job);
  if (merged_workers > 0) {
    job.mutable_groups(0)->clear_name();
    job.mutable_groups(0)->set_replicas(merged_workers + 1);
  }
  ReadGang(object, job);
  ReadMpiRetries(spec, roles[0], job);
  for (int i = 0; i < job.groups_size(); ++i) {
    pod::ReadTemplate(
        roles[i].Map("template"),
        MpiFactsOf(job, {job.name()}, i, Below(spec.node(), {"runLauncherAsWorker"}).as_bool()), i,
        job, origins);
  }
  RemoveRuntimeFit(MpiRuntimeFit(job.name()), job);
}

void ReportFirstVersion(const v1::Job& job, Report& report) {
  if (!HasSpelling(job, kFirstVersionSpelling) || job.groups_size() == 1) return;
  const v1::Container& worker = job.groups(1).containers(0);
  const bool blocks_sshd =
      (HasProgram(worker) || !worker.args().empty()) && !Mentions(worker, "sshd");
  report.Add({Code::kBehaviorDiffers, blocks_sshd ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
             ContainerId{1}.Field(blocks_sshd ? "command" : "image"),
             "the MPIJob is written as v2beta1, whose launcher reaches its workers through sshd",
             blocks_sshd ? "remove the workers' command, or use kubernetes:job"
                         : "put ssh and sshd into the images, or use kubernetes:job");
}

// For one group that is split into a launcher and workers.
void ReportSplitGroup(const v1::Job& job, Report& report) {
  const v1::Container& first = job.groups(0).containers(0);
  if (!HasNamed(first.env(), kRankVariable)) {
    report.Add(Code::kUnsupported, JoinPath(GroupField(0), "replicas"),
               "an MPIJob has only one launcher",
               "add the other pods as a second group, which is auxiliary");
  } else if (!HasProgram(first) && first.args().empty()) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, ContainerId().Field("command"),
               "the operator runs sshd in a worker that has no command",
               "give the container a command");
  } else if (!emulation::RunsUnderRuntime(first)) {
    report.Add(
        {Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, JoinPath(GroupField(0), "replicas"),
        "every replica runs the command, but only the first decides whether the job succeeds",
        "let the first replica wait for the others, and fail if one does");
  }
}

void ReportTwoRoles(const v1::Job& job, bool launcher_is_worker, Report& report) {
  const auto has_rank = [](const v1::Container& container) {
    return absl::c_any_of(container.env(),
                          [](const v1::EnvVar& each) { return each.fact() == v1::FACT_RANK; });
  };
  if (launcher_is_worker && ReplicasOf(job.groups(1)) > 1 &&
      AnyContainer(job.groups(1), has_rank)) {
    report.Add(Code::kUnsupported, NativeSpecField("runLauncherAsWorker"),
               "with this setting, the operator does not tell a worker its rank among the workers",
               "remove it");
  }
  if (!launcher_is_worker && !UsesOperator(job) && AmountsOf(job.groups(0)).milligpus > 0) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, ContainerId().Field("resources"),
               "the operator hides the GPUs from a launcher that is no worker",
               "use kubernetes:volcano or kubernetes:trainjob");
  }
}

void WriteMpiJob(const v1::Job& given, const Instance& instance, Node& object, Report& report) {
  if (!CheckRoles(kMpiRoles, given, report)) return;
  v1::Job job = given;
  AddRuntimeFit(MpiRuntimeFit(instance.name), job);
  const bool is_split = job.groups_size() == 1 && PodCountOf(job) > 1;
  const bool launcher_is_worker =
      pod::NativeAt(job.native_configs(), {"spec", "runLauncherAsWorker"}).as_bool();
  if (is_split) ReportSplitGroup(job, report);
  if (job.groups_size() == 2) ReportTwoRoles(job, launcher_is_worker, report);
  if (PodCountOf(job) > 1 && emulation::RunsUnderRuntime(job) && pod::GeneratesName(job)) {
    report.Add(Code::kUnsupported, "name",
               "the replicas take their key from a Secret that is called after the MPIJob",
               "give the job a fixed name");
  }
  ReportFirstVersion(job, report);
  ReportReplacedVariables(
      job, {"K_MPI_JOB_ROLE", "OMPI_MCA_orte_default_hostfile", "OMPI_MCA_orte_set_default_slots"},
      report);
  absl::string_view policy = RestartPolicyFor(job, instance, /*keeps_pods=*/is_split, report);
  // The two roles have different defaults.
  if (is_split && policy.empty()) policy = "OnFailure";
  const v1::Retries& retries = job.retries();
  const bool has_limit = retries.has_limit() && (retries.limit() != kLauncherRetries ||
                                                 HasSpelling(job, kStatedLimitSpelling));
  const Node pod_spec =
      StartRoles(job, has_limit ? std::optional(retries.limit()) : std::nullopt, object, report);
  const auto write_pods = [&](int group) {
    return pod::WriteTemplate(job, group, MpiFactsOf(job, instance, group, launcher_is_worker),
                              Node::Map(), pod_spec, report);
  };
  ReportGroupName(job, 0, is_split ? "launcher and worker" : "launcher", report);
  if (is_split) object.At("spec").Add("runLauncherAsWorker", Node::Bool(true));
  Node first = AddRole(kMpiRoles, {kMpiRoles.leader, 0, 1, policy}, job, write_pods(0), object);
  if (is_split) {
    AddRole(kMpiRoles, {kWorkerRole, 0, PodCountOf(job) - 1, policy}, job, std::move(first),
            object);
  } else if (job.groups_size() > 1) {
    ReportGroupName(job, 1, "worker", report);
    AddRole(kMpiRoles, {kWorkerRole, 1, ReplicasOf(job.groups(1))}, job, write_pods(1), object);
  }
}

void AdoptAsMpiJob(v1::Job& job, Node& spec) {
  AdoptRunPolicy(job, spec);
  const int64_t slots = ShapeOf(*job.groups().rbegin()).tasks_per_replica;
  if (slots > 1) spec.Set("slotsPerWorker", Node::Int(slots));
  // A launcher that is no worker is kept from its GPUs.
  if (PodCountOf(job) == 1) spec.Set("runLauncherAsWorker", Node::Bool(true));
}

Expectations ExpectOfMpiJob(v1::Job& job, Node& spec, Report& /*report*/) {
  const MpiLaunch launch = {std::max<int64_t>(pod::CountAt(spec, "slotsPerWorker", 1), 1),
                            Extract(spec, "runLauncherAsWorker").as_bool()};
  const Node implementation = Extract(spec, "mpiImplementation");
  for (const absl::string_view key :
       {"slotsPerWorker", "sshAuthMountPath", "launcherCreationPolicy"}) {
    spec.Erase(key);
  }
  for (Node& role : ChildrenAt(spec, kMpiRoles.key)) role.Erase("restartPolicy");
  // The replicas of one group start their own processes, and a launcher alone has no workers.
  Expectations given;
  if (job.groups_size() == 2) given = KubeflowMpiExpectations(job, launch, implementation.text());
  if (given.mpi || PodCountOf(job) == 1) {
    given.group_variables.resize(1);
    given.group_variables[0].push_back({"K_MPI_JOB_ROLE", "launcher"});
  }
  return given;
}

}  // namespace

const OperatorKind& MpiJobKind() {
  static constexpr OperatorKind kKind = {.choice = "mpijob",
                                         .type = "MPIJob",
                                         .upgrade = UpgradeMpiJob,
                                         .prepare = DeclareOperatorVolumes,
                                         .read = ReadMpiJob,
                                         .write = WriteMpiJob,
                                         .finish = RemoveOperatorVolumes,
                                         .adopt = AdoptAsMpiJob,
                                         .expect = ExpectOfMpiJob};
  return kKind;
}

}  // namespace jobglot::kubernetes
