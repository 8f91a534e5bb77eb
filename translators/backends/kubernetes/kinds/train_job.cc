// Kubeflow Trainer's TrainJob, with a runtime that it shares with others. Its one group holds only
// what the TrainJob itself says of the trainer's container. The runtime's pods are merged in when
// the job leaves the kind. The rules are those of pkg/runtime in kubeflow/trainer 2.3.
#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/training_runtime.h"
#include "translators/core/check_job.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/limits.h"
#include "translators/core/quantity.h"
#include "translators/core/references.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_template.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

// Each key of spec.trainer that is also a container's, and what the container calls it.
constexpr auto kTrainerKeys = std::to_array<std::pair<absl::string_view, absl::string_view>>(
    {{"image", "image"},
     {"command", "command"},
     {"args", "args"},
     {"env", "env"},
     {"resourcesPerNode", "resources"}});
constexpr absl::string_view kTrainerPort = "29500";

pod::Facts TrainerFacts() {
  pod::Facts facts;
  facts.keeps_defaults = true;
  facts[v1::FACT_RANK] = {.field_path =
                              "metadata.annotations['batch.kubernetes.io/job-completion-index']"};
  return facts;
}

// Lets the trainer's settings stand as a pod template, which is how all other code knows them.
void PrepareTrainJob(Node& object) {
  Node* spec = NodeAt(object, {"spec"});
  if (spec == nullptr || !spec->is_map()) return;
  Node container = pod::MapOf("name", kTrainerName);
  if (Node* trainer = NodeAt(*spec, {"trainer"}); trainer != nullptr && trainer->is_map()) {
    for (const auto& [own, common] : kTrainerKeys) {
      if (Node value = Extract(*trainer, own); !value.is_null())
        container.Add(common, std::move(value));
    }
  }
  Node pods = Node::Map();
  pods.At("spec").At("containers").Append(std::move(container));
  spec->Set("template", std::move(pods));
}

void ReadTrainJob(const Cursor& object, v1::Job& job, SourceMap& origins) {
  const Cursor spec = object.Map("spec");
  if (!spec || Below(spec.node(), {"runtimeRef"}).TextAt("name").empty()) {
    return spec.At("runtimeRef")
        .Add(Code::kMissingField, "the TrainJob names no runtime",
             "add runtimeRef, with the name of a ClusterTrainingRuntime");
  }
  v1::TaskGroup& group = *job.add_groups();
  const Cursor trainer = spec.Map("trainer");
  if (const auto nodes = trainer.TakeInt32("numNodes", "groups[0].replicas"))
    group.set_replicas(*nodes);
  if (auto limit = pod::TakeSeconds(spec, "activeDeadlineSeconds", "deadline"))
    *job.mutable_deadline() = *std::move(limit);
  pod::ReadQueueing(object.Map("metadata"), {pod::PodSpecOf(spec)}, job);
  pod::ReadSuspend(spec, job);
  pod::ReadLabels(object.Map("metadata"), job);
  pod::ReadTemplate(spec.Map("template"), TrainerFacts(), 0, job, origins);
  const std::string container = ContainerId().Field();
  origins.Record(GroupField(0), trainer.place());
  origins.Record(container, trainer.place());
  for (const auto& [own, common] : kTrainerKeys) {
    const std::string field = JoinPath(container, common);
    origins.Record(field, {JoinPath(trainer.path(), own), origins.Find(field).line});
  }
}

void WriteTrainJob(const v1::Job& job, const Instance& /*instance*/, Node& object, Report& report) {
  if (job.groups_size() > 1 || job.has_array() ||
      pod::FindNative(job.native_configs(), {"spec", "runtimeRef"}) == nullptr) {
    return report.Add(
        Code::kUnsupported, "spellings",
        "a TrainJob with a shared runtime has one group, no array, and a native runtimeRef",
        "remove the spelling kubernetes:trainjob, and write the job as kubernetes:trainjob");
  }
  if (job.has_retries()) {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, "retries",
               "a TrainJob's retries are its runtime's", "set them in the runtime");
  }
  Node pod_spec = Node::Map();
  pod::WriteQueueing(job, object.At("metadata"), pod_spec, report);
  pod::WriteTimeLimit(job, pod_spec, report);
  pod::WriteLabels(job.labels(), job.annotations(), "", object.At("metadata"), report);
  Node& spec = object.Add("spec", Node::Map());
  pod::WriteSuspend(job, spec);
  if (job.has_deadline()) spec.Add("activeDeadlineSeconds", Node::Int(job.deadline().seconds()));
  if (job.groups(0).has_replicas())
    spec.At("trainer").Add("numNodes", Node::Int(job.groups(0).replicas()));
  spec.Add("template",
           pod::WriteTemplate(job, 0, TrainerFacts(), Node::Map(), std::move(pod_spec), report));
}

// Removes and reports the keys of `settings` that a patch of the API type `type` cannot have.
void KeepPatchable(Node& settings, absl::string_view type, Report& report) {
  std::erase_if(settings.children(), [&](const Node& setting) {
    if (!pod::FieldOf(type, setting.key()).name.empty()) return false;
    report.Add(
        {Code::kFieldDropped, pod::LossOfNative(setting.key(), {}).impact}, GroupField(0),
        absl::StrCat("a TrainJob cannot change ", Quoted(setting.key()), " in its runtime's pods"),
        "set it in the runtime");
    return true;
  });
}

// Moves the pod template into spec.trainer. What an edit or a profile has added becomes a patch.
void FinishTrainJob(const v1::Job& /*job*/, Node& object, Report& report) {
  Node& spec = object.At("spec");
  Node pods = Extract(spec, "template");
  Node* pod_spec = NodeAt(pods, {"spec"});
  if (pod_spec == nullptr || ChildrenAt(*pod_spec, "containers").empty()) return;
  Node& first = ChildrenAt(*pod_spec, "containers").front();
  first.Set("name", Node::String(kTrainerName));
  for (const auto& [own, common] : kTrainerKeys) {
    Node value = Extract(first, common);
    if (!value.empty() || !value.text().empty()) spec.At("trainer").Set(own, std::move(value));
  }
  for (const absl::string_view list : {"initContainers", "containers"}) {
    for (Node& container : ChildrenAt(*pod_spec, list))
      KeepPatchable(container, "TrainJobContainer", report);
    EraseChildren(*pod_spec, list,
                  [](const Node& container) { return container.children().size() == 1; });
  }
  KeepPatchable(*pod_spec, "TrainJobReplicatedJobTemplateSpecTemplateSpec", report);
  EraseIfEmpty(pods, "spec");
  if (pods.empty()) return;
  Node item = pod::MapOf("name", kTrainerName);
  item.At("template").At("spec").Add("template", std::move(pods));
  Node patch = pod::MapOf("manager", "jobglot");
  patch.At("trainingRuntimeSpec")
      .At("template")
      .At("spec")
      .At("replicatedJobs")
      .Append(std::move(item));
  EraseChildren(spec, "runtimePatches",
                [](const Node& each) { return each.TextAt("manager") == "jobglot"; });
  spec.At("runtimePatches").Append(std::move(patch));
}

// Merges `patch` into `object` as native settings are merged. Replacing a value is its purpose.
void PatchObject(const Node& patch, absl::string_view type, Node& object) {
  pod::NativeConfigs configs;
  if (patch.is_map()) pod::SetNative(patch, pod::kManager, configs);
  Report ignored(/*capacity=*/0);
  pod::ApplyNative(configs, "", type, object, ignored);
}

bool IsTrainerJob(const Node& item) {
  return Below(item, {"template", "metadata", "labels"}).TextAt(kStepLabel) == "trainer";
}

bool IsTrainerContainer(const Node& container) { return container.TextAt("name") == kTrainerName; }

// Reads a runtime's replicated jobs as the job's groups, with the TrainJob's own settings in them.
class RuntimeReader {
 public:
  RuntimeReader(const Node& policy, v1::Job& job, Report& report)
      : policy_(policy), job_(job), report_(report) {}

  // `set` is the runtime's template, and keeps what was not read.
  void Read(Node& set) {
    Node& items = set.At("spec").At("replicatedJobs");
    absl::c_stable_partition(items.children(), IsTrainerJob);
    if (items.empty() || !IsTrainerJob(items.children()[0])) {
      return report_.Add(Code::kInvalidValue, NativeSpecField("runtimeRef"),
                         "the runtime has no replicated job for the trainer",
                         absl::StrCat("give one the label \"", kStepLabel, ": trainer\""));
    }
    const Node& containers =
        Below(items.children()[0], {"template", "spec", "template", "spec", "containers"});
    if (absl::c_none_of(containers.children(), IsTrainerContainer)) {
      return report_.Add(Code::kInvalidValue, NativeSpecField("runtimeRef"),
                         "the runtime's job for the trainer has no container called \"node\"",
                         "give its main container that name, as Trainer demands");
    }
    own_ = pod::WriteTemplate(job_, 0, TrainerFacts(), Node::Map(), Node::Map(), faults_);
    ChildrenAt(own_.At("spec"), "containers").front().Set("name", Node::String(kTrainerName));
    // Only a runtime with a policy replaces its Job's own count.
    const int64_t stated =
        policy_.is_map()
            ? pod::CountAt(policy_, "numNodes", 1)
            : pod::CountAt(Below(items.children()[0], {"template", "spec"}), "parallelism", 1);
    nodes_ = job_.groups(0).has_replicas() ? job_.groups(0).replicas() : stated;
    read_.set_name(job_.name());
    std::erase_if(items.children(), [&](Node& item) { return !ReadItem(item); });
    CheckJob(read_, Limits(), faults_);
    if (faults_.has_errors()) {
      return report_.Add(
          Code::kInvalidValue, NativeSpecField("runtimeRef"),
          absl::StrCat("the runtime's pods are not valid: ", faults_.status().message()),
          "correct the runtime");
    }
    job_.mutable_groups()->Swap(read_.mutable_groups());
    ReadRetries(set.At("spec"));
  }

 private:
  bool IsMpi() const { return policy_.Find("mpi") != nullptr; }

  // Returns whether the item has become a group.
  bool ReadItem(Node& item) {
    const bool is_trainer = read_.groups().empty();
    const bool is_worker = !is_trainer && IsMpi() && item.TextAt("name") == kTrainerName;
    if (!is_trainer && !is_worker) {
      report_.Add(
          {Code::kNativeNotApplied, v1::IMPACT_RESULT}, NativeSpecField("runtimeRef"),
          absl::StrCat("the runtime's step ", Quoted(item.TextAt("name")), " would not run there"),
          "do that step beforehand, and use a runtime without it");
      return false;
    }
    Node& job_spec = item.At("template").At("spec");
    Node pods = Extract(job_spec, "template");
    const bool launcher_is_worker = Below(policy_, {"mpi", "runLauncherAsNode"}).as_bool();
    if (is_worker) {
      Node& container = ChildrenAt(own_.At("spec"), "containers").front();
      for (const absl::string_view key : {"image", "command", "args"}) container.Erase(key);
    }
    if (!pods.is_map()) pods = Node::Map();
    if (is_trainer || launcher_is_worker) PatchObject(own_, "PodTemplateSpec", pods);
    // The trainer's container comes first, as the main one does in every kind.
    absl::Span<Node> containers = ChildrenAt(pods.At("spec"), "containers");
    absl::c_stable_partition(containers, IsTrainerContainer);
    if (is_trainer) in_place_ = Below(pods, {"spec"}).TextAt("restartPolicy") != "Never";
    v1::TaskGroup& group = *read_.add_groups();
    group.set_name(std::string(item.TextAt("name")));
    group.set_auxiliary(is_worker);
    const int64_t workers = launcher_is_worker ? std::max<int64_t>(nodes_ - 1, 1) : nodes_;
    group.set_replicas(std::min<int64_t>(is_worker ? workers
                                         : IsMpi() ? 1
                                                   : nodes_,
                                         std::numeric_limits<int32_t>::max()));
    SourceMap origins;
    pod::ReadTemplate(Cursor(pods, "", faults_, &origins), TrainerFacts(), read_.groups_size() - 1,
                      read_, origins);
    for (const absl::string_view key : {"completionMode", "completions", "parallelism"})
      job_spec.Erase(key);
    item.At("template").Erase("metadata");
    item.Erase("replicas");
    item.Erase("dependsOn");
    return true;
  }

  void ReadRetries(Node& set_spec) {
    constexpr int64_t kJobRetries = 6;
    constexpr int64_t kMost = std::numeric_limits<int32_t>::max();
    Node& job_spec = ChildrenAt(set_spec, "replicatedJobs").front().At("template").At("spec");
    const int64_t limit = pod::CountAt(job_spec, "backoffLimit", kJobRetries);
    job_spec.Erase("backoffLimit");
    job_.mutable_retries()->set_limit(std::min(limit, kMost));
    job_.mutable_retries()->set_in_place(in_place_ && limit > 0);
    if (Node* policy = set_spec.Find("failurePolicy"); policy != nullptr && limit == 0) {
      job_.mutable_retries()->set_limit(std::min(pod::CountAt(*policy, "maxRestarts", 0), kMost));
      policy->Erase("maxRestarts");
    }
    set_spec.Erase("network");
    if (IsMpi() || Below(set_spec, {"successPolicy"}).TextAt("operator") == "All")
      set_spec.Erase("successPolicy");
  }

  const Node& policy_;
  v1::Job& job_;
  Report& report_;
  // The TrainJob's own settings, as a pod template.
  Node own_;
  int64_t nodes_ = 1;
  bool in_place_ = true;
  v1::Job read_;
  Report faults_;
};

// Trainer takes any resource with "gpu" in its name for GPUs.
Amounts TrainersAmountsOf(const v1::Container& container) {
  Amounts amounts = AmountsOf(container, Shape());
  for (const auto* others : {&container.limits().other(), &container.resources().other()}) {
    for (const auto& [name, amount] : *others) {
      if (absl::StrContains(absl::AsciiStrToLower(name), "gpu"))
        amounts.milligpus = ParseMillis(amount).value_or(Quantity()).value;
    }
  }
  return amounts;
}

// The number of processes on each node, unless torchrun is left to count the GPUs. Before Trainer
// 2.3, a runtime could state a number, "auto", "cpu" or "gpu".
std::string TorchProcessesOf(const Node& policy, int64_t of_job, const Amounts& amounts) {
  if (of_job != 0) return absl::StrCat(of_job);
  const std::string& stated = Below(policy, {"torch", "numProcPerNode"}).text();
  if (int32_t number = 0; absl::SimpleAtoi(stated, &number) && number > 0) return stated;
  if (stated != "cpu" && amounts.milligpus.value_or(0) >= 1000) return "auto";
  return absl::StrCat(((std::max<int64_t>(amounts.millicores.value_or(0), 1) - 1) / 1000) + 1);
}

// `processes` is the TrainJob's numProcPerNode, or zero. If it states resources for its trainer,
// `own`, then the runtime's do not count.
Expectations ExpectOfPolicy(const v1::Job& job, const Node& policy, int64_t processes,
                            const v1::Container& own, Report& report) {
  const v1::Container& trainer = job.groups(0).containers(0);
  const bool states_resources = own.resources().ByteSizeLong() + own.limits().ByteSizeLong() > 0;
  const Amounts amounts = TrainersAmountsOf(states_resources ? own : trainer);
  const int64_t gpus = amounts.milligpus.value_or(0) / 1000;
  const std::string nodes = absl::StrCat(PodCountOf(job));
  Expectations given;
  if (const Node* mpi = policy.Find("mpi"); mpi != nullptr && job.groups_size() == 2) {
    const int64_t stated = pod::CountAt(*mpi, "numProcPerNode", 1);
    if (processes == 0) processes = std::max<int64_t>(stated == 1 ? gpus : stated, 1);
    return KubeflowMpiExpectations(job, {processes, Below(*mpi, {"runLauncherAsNode"}).as_bool()},
                                   mpi->TextAt("mpiImplementation"));
  }
  if (policy.Find("torch") != nullptr) {
    given.variables = {{"PET_NNODES", nodes},
                       {"PET_NPROC_PER_NODE", TorchProcessesOf(policy, processes, amounts)},
                       {.name = "PET_NODE_RANK", .index_from = 0},
                       {.name = "PET_MASTER_ADDR", .hosts = HostRange()},
                       {"PET_MASTER_PORT", std::string(kTrainerPort)}};
  } else if (policy.Find("jax") != nullptr) {
    given.variables = {{"JAX_NUM_PROCESSES", nodes},
                       {.name = "JAX_PROCESS_ID", .index_from = 0},
                       {.name = "JAX_COORDINATOR_ADDRESS",
                        .hosts = HostRange{0, 1, "", absl::StrCat(":", kTrainerPort)}}};
  }
  const bool tunes = trainer.command_size() == 2 && trainer.command(0) == "tune";
  for (const Node& each : policy.children()) {
    const bool carried = each.key() == "torch" ? !tunes && each.Find("envInjection") == nullptr &&
                                                     each.Find("elasticPolicy") == nullptr
                                               : each.key() == "jax" || each.key() == "numNodes";
    if (carried) continue;
    report.Add({Code::kNativeNotApplied, v1::IMPACT_RESULT}, NativeSpecField("runtimeRef"),
               absl::StrCat("nothing stands in for all that the runtime's policy ",
                            Quoted(each.key()), " does for this job"),
               "use a plain runtime for torch, JAX or MPI, and write the whole command");
  }
  given.variables.push_back({.name = "JOB_COMPLETION_INDEX", .index_from = 0});
  return given;
}

// Variables whose value is the DNS name of the first pod follow that pod.
void FollowFirstPod(v1::Job& job, Expectations& given) {
  const std::string host = absl::StrCat(job.name(), "-", job.groups(0).name(), "-0-0.", job.name());
  if (given.mpi || job.groups(0).containers_size() > 1) return;
  EraseIf(*job.mutable_groups(0)->mutable_containers(0)->mutable_env(),
          [&](const v1::EnvVar& variable) {
            absl::string_view rest = variable.value();
            if (!absl::ConsumePrefix(&rest, host) || (!rest.empty() && rest.front() != ':') ||
                HasReferenceSyntax(rest))
              return false;
            given.variables.push_back(
                {.name = variable.name(), .hosts = HostRange{0, 1, "", std::string(rest)}});
            return true;
          });
}

Expectations ExpectOfTrainJob(v1::Job& job, Node& spec, Report& report) {
  const int index = FindRuntime(job, spec);
  if (index < 0) {
    report.Add(
        Code::kMissingField, NativeSpecField("runtimeRef"),
        absl::StrCat("the TrainJob's pods are in the ", DescribeRuntime(spec),
                     ", which is missing"),
        "save it with `kubectl get -o yaml`, and add it to the file or give it with --config");
    return {};
  }
  Node runtime = Below(document::FromStruct(job.companions(index).object()), {"spec"});
  job.mutable_companions()->DeleteSubrange(index, 1);
  Node set = Below(runtime, {"template"});
  if (job.groups_size() > 1) {
    report.Add(Code::kUnsupported, GroupField(1), "a TrainJob with a shared runtime has one group",
               "put the other pods in the runtime");
    return {};
  }
  if (!CheckRuntime(runtime, DescribeRuntime(spec), set, report)) return {};
  for (const Node& patch : Below(spec, {"runtimePatches"}).children()) {
    PatchObject(Below(patch, {"trainingRuntimeSpec", "template"}), "JobSet", set);
  }
  const bool restarts_set = IntegerAt(set, {"spec", "failurePolicy", "maxRestarts"}) > 0;
  const v1::Container own = job.groups(0).containers(0);
  const int errors = report.error_count();
  RuntimeReader(Below(runtime, {"mlPolicy"}), job, report).Read(set);
  if (report.error_count() > errors) return {};
  const int64_t processes = pod::CountAt(Below(spec, {"trainer"}), "numProcPerNode", 0);
  EraseChildren(spec, "trainer", [](const Node& each) { return each.key() == "numProcPerNode"; });
  spec.Erase("runtimeRef");
  spec.Erase("runtimePatches");
  for (const Node& left : Below(set, {"spec"}).children()) spec.Set(left.key(), left);
  Expectations given = ExpectOfPolicy(job, Below(runtime, {"mlPolicy"}), processes, own, report);
  given.restarts_together = !job.retries().in_place() && restarts_set;
  FollowFirstPod(job, given);
  return given;
}

}  // namespace

const OperatorKind& TrainJobKind() {
  static constexpr OperatorKind kKind = {.choice = "trainjob",
                                         .type = "TrainJob",
                                         .prepare = PrepareTrainJob,
                                         .read = ReadTrainJob,
                                         .write = WriteTrainJob,
                                         .finish = FinishTrainJob,
                                         .expect = ExpectOfTrainJob};
  return kKind;
}

}  // namespace jobglot::kubernetes
