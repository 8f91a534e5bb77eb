#include "translators/backends/kubernetes/kinds/training_runtime.h"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/kube/kueue/cluster.h"
#include "translators/kube/kueue/objects.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

constexpr absl::string_view kOwnRuntimeKind = "TrainingRuntime";

absl::string_view RuntimeKindOf(const Node& spec) {
  const absl::string_view kind = Below(spec, {"runtimeRef"}).TextAt("kind");
  return kind.empty() ? "ClusterTrainingRuntime" : kind;
}

std::string WantedRuntimeKey(const Node& spec, absl::string_view name_space) {
  return kueue::RuntimeKey(RuntimeKindOf(spec), name_space,
                           Below(spec, {"runtimeRef"}).TextAt("name"));
}

// Empty if the object is no runtime.
std::string KeyOfRuntime(const Node& object) {
  const absl::string_view kind = object.TextAt("kind");
  if (!kueue::IsTrainingRuntime(object.TextAt("apiVersion"), kind)) return "";
  const Node& metadata = Below(object, {"metadata"});
  return kueue::RuntimeKey(kind, metadata.TextAt("namespace"), metadata.TextAt("name"));
}

absl::flat_hash_map<std::string, pod::Object*> RuntimesAmong(std::vector<pod::Object>& objects) {
  absl::flat_hash_map<std::string, pod::Object*> runtimes;
  for (pod::Object& object : objects) {
    if (const std::string key = KeyOfRuntime(object.node); !key.empty() && !object.consumed)
      runtimes[key] = &object;
  }
  return runtimes;
}

// The TrainJob's runtime in the context's cluster, or null.
const Node* SiteRuntimeOf(const v1::Job& job, const Context& context) {
  const auto* cluster = SettingsIn<kueue::Cluster>(context.cluster, pod::kManager);
  if (cluster == nullptr) return nullptr;
  const auto found = cluster->runtimes.find(WantedRuntimeKey(NativeSpecOf(job), job.namespace_()));
  return found == cluster->runtimes.end() ? nullptr : &found->second;
}

void SetTypeOf(Node& object, absl::string_view type) {
  const pod::Kind& kind = pod::KindCalled(type);
  object.Set("apiVersion", Node::String(kind.api_version));
  object.Set("kind", Node::String(kind.kind));
}

// The template of the Job that Trainer may scale: the only one, with the names that it wants.
Node* TrainerJobIn(Node& set_spec) {
  const absl::Span<Node> items = ChildrenAt(set_spec, "replicatedJobs");
  if (items.size() != 1 || items[0].TextAt("name") != kTrainerName ||
      pod::CountAt(items[0], "replicas", 1) != 1)
    return nullptr;
  const Node& containers = Below(items[0], {"template", "spec", "template", "spec", "containers"});
  const bool named = !containers.empty() && containers.children()[0].TextAt("name") == kTrainerName;
  return named ? items[0].Find("template") : nullptr;
}

// Trainer's policy for torchrun sets these variables itself. What differs from one run to the next
// moves into the TrainJob, where Trainer's users look for it.
void MoveToTrainer(Node& container, Node& trainer) {
  constexpr auto kSetByTrainer = std::to_array<absl::string_view>(
      {"PET_MASTER_ADDR", "PET_MASTER_PORT", "PET_NNODES", "PET_NODE_RANK", "PET_NPROC_PER_NODE"});
  EraseChildren(container, "env", [&](const Node& variable) {
    const absl::string_view name = variable.TextAt("name");
    const int64_t count = pod::CountAt(variable, "value", 0);
    if (name == "PET_NPROC_PER_NODE" && count > 0) trainer.Set("numProcPerNode", Node::Int(count));
    return absl::c_linear_search(kSetByTrainer, name);
  });
  CopyKeys(container, {"image"}, trainer);
  for (const absl::string_view key : {"command", "args", "resources"}) {
    pod::AddFilled(trainer, key == "resources" ? "resourcesPerNode" : key, Extract(container, key));
  }
}

// The gang scheduler that goes with the pods' own.
Node PodGroupPolicyOf(const Node& set) {
  const bool volcano = absl::c_any_of(pod::PodGroupsOf(set), [](const pod::PodGroup& group) {
    return Below(*group.pod, {"spec"}).TextAt("schedulerName") == "volcano";
  });
  return pod::MapOf(volcano ? "volcano" : "coscheduling", Node::Map());
}

Node SplitSet(Node& set, bool gang, bool torch) {
  const Node& metadata = Below(set, {"metadata"});
  std::string name(metadata.TextAt("name"));
  if (name.empty()) name = std::string(absl::StripSuffix(metadata.TextAt("generateName"), "-"));
  Node runtime = pod::MapOf(
      {{"apiVersion", pod::KindCalled("TrainJob").api_version}, {"kind", kOwnRuntimeKind}});
  CopyKeys(metadata, {"namespace"}, runtime.Add("metadata", pod::MapOf("name", name)));
  Node set_template = Node::Map();
  for (const Node& annotation : Below(metadata, {"annotations"}).children()) {
    if (!absl::StrContains(annotation.key(), "jobset.sigs.k8s.io/")) continue;
    set_template.At("metadata").At("annotations").Add(annotation.key(), annotation);
  }
  Node runtime_spec = Node::Map();
  if (gang) runtime_spec.Add("podGroupPolicy", PodGroupPolicyOf(set));
  Node set_spec = Extract(set, "spec");
  Node spec = pod::MapOf("runtimeRef", pod::MapOf({{"name", name}, {"kind", kOwnRuntimeKind}}));
  if (Node suspend = Extract(set_spec, "suspend"); !suspend.is_null())
    spec.Add("suspend", std::move(suspend));
  if (Node* job = TrainerJobIn(set_spec)) {
    const Node nodes =
        pod::MapOf("numNodes", Node::Int(pod::CountAt(job->At("spec"), "parallelism", 1)));
    job->At("metadata").At("labels").Set(kStepLabel, Node::String("trainer"));
    absl::c_stable_partition(job->children(),
                             [](const Node& each) { return each.key() == "metadata"; });
    Node& trainer = spec.Add("trainer", nodes);
    Node& policy = runtime_spec.Add("mlPolicy", nodes);
    if (torch) {
      policy.Add("torch", Node::Map());
      MoveToTrainer(NodeAt(*job, {"spec", "template", "spec", "containers"})->children()[0],
                    trainer);
    }
  }
  set_template.Add("spec", std::move(set_spec));
  runtime_spec.Add("template", std::move(set_template));
  runtime.Add("spec", std::move(runtime_spec));
  SetTypeOf(set, "TrainJob");
  set.Add("spec", std::move(spec));
  return runtime;
}

// Trainer gives each Job as many completions as it has pods at once.
bool RunsAllPodsAtOnce(const Node& item) {
  const Node& spec = Below(item, {"template", "spec"});
  const int64_t pods = pod::CountAt(spec, "parallelism", 1);
  return pod::CountAt(spec, "completions", pods) == pods;
}

// The JobSet that splits into exactly these two objects, if there is one.
std::optional<Node> JoinedSet(const Node& train_job, const Node& runtime, bool gang) {
  Node set_spec = Below(runtime, {"spec", "template", "spec"});
  Report faults;
  if (!set_spec.is_map() || !Below(train_job, {"metadata"}).is_map() ||
      !absl::c_all_of(Below(set_spec, {"replicatedJobs"}).children(), RunsAllPodsAtOnce))
    return std::nullopt;
  CopyKeys(Below(train_job, {"spec"}), {"suspend"}, set_spec);
  Node set = train_job;
  SetTypeOf(set, "JobSet");
  set.Set("spec", std::move(set_spec));
  if (!pod::CheckObject(set, "JobSet", "", faults)) return std::nullopt;
  Node* job = TrainerJobIn(set.At("spec"));
  if (Node* metadata = job == nullptr ? nullptr : job->Find("metadata")) {
    EraseChildren(*metadata, "labels", [](const Node& label) { return label.key() == kStepLabel; });
    EraseIfEmpty(*job, "metadata");
  }
  Node again = set;
  if (SplitSet(again, gang, /*torch=*/false) != runtime || again != train_job) return std::nullopt;
  return set;
}

}  // namespace

void NameTrainerPods(v1::Job& job, Report& report) {
  v1::TaskGroup& group = *job.mutable_groups(0);
  if (job.groups_size() > 1) return;
  ReportGroupName(job, 0, kTrainerName, report);
  group.set_name(std::string(kTrainerName));
  if (AnyContainer(group, [](const v1::Container& each) { return each.name() == kTrainerName; }))
    return;
  v1::Container& first = *group.mutable_containers(0);
  if (!first.name().empty()) {
    report.Add(Code::kRenamed, ContainerId().Field("name"),
               "Trainer wants the main container to be called \"node\"");
  }
  for (int i = 0; i < job.retries().exit_rules_size() && !first.name().empty(); ++i) {
    v1::ExitRule& rule = *job.mutable_retries()->mutable_exit_rules(i);
    if (rule.container() != first.name()) continue;
    rule.set_container(std::string(kTrainerName));
    report.Add(Code::kRenamed, JoinPath("retries", "exit_rules", i),
               "the rule follows its container's new name");
  }
  first.set_name(std::string(kTrainerName));
}

Node SplitIntoTrainJob(const v1::Job& job, Node& set, Report& report) {
  const bool gang = HasSpelling(job, kGangSpelling);
  if (gang) {
    report.Add(
        Code::kHostDependency, JoinPath(GroupField(0), "replicas"),
        "the runtime has the pods scheduled together, which needs the coscheduling plugin or "
        "Volcano",
        "name that scheduler in the profile's scheduler-name, or give the job a queue of Kueue's");
  }
  for (int i = 0; const Node& item : Below(set, {"spec", "replicatedJobs"}).children()) {
    const std::string field = JoinPath(GroupField(i++), "replicas");
    if (!RunsAllPodsAtOnce(item)) {
      report.Add(Code::kUnsupported, field,
                 "Trainer would complete only as many indices as run at once, and skip the others",
                 "make parallelism and completions equal, or use kubernetes:jobset");
    }
    if (gang && pod::CountAt(item, "replicas", 1) > 1) {
      report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, field,
                 "Trainer counts only one of these Jobs among the pods that must start together",
                 "make one Job of them, or give the job a queue of Kueue's");
    }
  }
  return SplitSet(set, gang, HasSpelling(job, kTorchPolicy));
}

absl::flat_hash_map<const pod::Object*, std::vector<std::string>> JoinOwnRuntimes(
    std::vector<pod::Object>& objects) {
  absl::flat_hash_map<const pod::Object*, std::vector<std::string>> spellings;
  const auto runtimes = RuntimesAmong(objects);
  if (runtimes.empty()) return spellings;
  absl::flat_hash_map<std::string, std::vector<pod::Object*>> users;
  for (pod::Object& object : objects) {
    if (!object.Is(pod::KindCalled("TrainJob").api_version, "TrainJob")) continue;
    users[WantedRuntimeKey(Below(object.node, {"spec"}), object.Metadata("namespace"))].push_back(
        &object);
  }
  for (const auto& [key, runtime] : runtimes) {
    if (users[key].size() != 1) continue;
    pod::Object& user = *users[key].front();
    const bool gang = !Below(runtime->node, {"spec", "podGroupPolicy"}).is_null();
    std::optional<Node> set = JoinedSet(user.node, runtime->node, gang);
    if (!set) continue;
    user.node = *std::move(set);
    runtime->consumed = true;
    spellings[&user].emplace_back(kOwnRuntime);
    if (gang) spellings[&user].emplace_back(kGangSpelling);
  }
  return spellings;
}

std::string DescribeRuntime(const Node& spec) {
  return absl::StrCat(RuntimeKindOf(spec) == kOwnRuntimeKind ? "" : "Cluster", kOwnRuntimeKind, " ",
                      Quoted(Below(spec, {"runtimeRef"}).TextAt("name")));
}

bool CheckRuntime(Node& spec, absl::string_view title, Node& set, Report& report) {
  Report faults;
  const document::Cursor runtime(spec, "spec", faults);
  runtime.RefuseUnknown({"mlPolicy", "podGroupPolicy", "template"});
  const document::Cursor policy = runtime.Map("mlPolicy");
  policy.TakeInt("numNodes");
  policy.Map("mpi").TakeInt("numProcPerNode");
  if (set.is_null()) set = Node::Map();
  pod::CheckObject(set, "JobSet", "spec.template", faults);
  for (const v1::Diagnostic& fault : faults.diagnostics()) {
    report.Add(IsHardError(fault) ? Code::kInvalidValue : Code::kNativeUnknown,
               NativeSpecField("runtimeRef"),
               absl::StrCat("in the ", title, ", at ", fault.path(), ": ", fault.message()),
               fault.hint());
  }
  return !faults.has_errors();
}

void AttachRuntimes(std::vector<pod::Object>& objects, const Context& context,
                    absl::Span<ParsedJob> jobs, Report& report) {
  const auto in_file = RuntimesAmong(objects);
  for (ParsedJob& parsed : jobs) {
    if (OperatorKindOf(parsed.job) != &TrainJobKind()) continue;
    const std::string key = WantedRuntimeKey(NativeSpecOf(parsed.job), parsed.job.namespace_());
    Node runtime;
    if (const auto found = in_file.find(key); found != in_file.end()) {
      runtime = found->second->node;
      found->second->consumed = true;
    } else if (const Node* at_site = SiteRuntimeOf(parsed.job, context)) {
      runtime = *at_site;
      parsed.job.add_spellings(std::string(kSiteRuntime));
    } else {
      continue;
    }
    pod::AddCompanion(document::Cursor(runtime, "", report), pod::kManager,
                      parsed.origins.Find(NativeSpecField("runtimeRef")), parsed);
    if (!report.Spend(parsed.job.companions().rbegin()->SpaceUsedLong())) return;
  }
}

void AttachSiteRuntime(const Context& context, v1::Job& job, Report& report) {
  if (OperatorKindOf(job) != &TrainJobKind()) return;
  const Node* runtime = SiteRuntimeOf(job, context);
  if (runtime == nullptr || FindRuntime(job, NativeSpecOf(job)) >= 0) return;
  v1::Companion& companion = *job.add_companions();
  companion.set_manager(std::string(pod::kManager));
  *companion.mutable_object() = document::ToStruct(*runtime, "", report);
}

int FindRuntime(const v1::Job& job, const Node& spec) {
  const std::string key = WantedRuntimeKey(spec, job.namespace_());
  for (int i = 0; i < job.companions_size(); ++i) {
    const v1::Companion& companion = job.companions(i);
    if (companion.manager() == pod::kManager &&
        KeyOfRuntime(document::FromStruct(companion.object())) == key)
      return i;
  }
  return -1;
}

}  // namespace jobglot::kubernetes
