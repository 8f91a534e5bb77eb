#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kuberay/backend.h"
#include "translators/backends/kuberay/cluster.h"
#include "translators/backends/kuberay/entrypoint.h"
#include "translators/backends/kuberay/foreign_natives.h"
#include "translators/backends/kuberay/model.h"
#include "translators/backends/kuberay/operator_checks.h"
#include "translators/backends/kuberay/ray_additions.h"
#include "translators/backends/kuberay/timeouts.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/core/status_macros.h"
#include "translators/document/edit.h"
#include "translators/document/emit.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/failure_rules.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_template.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"
#include "translators/kube/site_defaults/fit_to_site.h"
#include "translators/ray_job/entrypoint.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

constexpr size_t kMaxRayJobName = 47;
// A hyphen and five characters, which the API server adds to a generateName.
constexpr size_t kGeneratedSuffix = 6;

Node NewRayJob(const v1::Job& job, Report& report) {
  const std::string name =
      ToDnsLabel(job.name().empty() ? "job" : job.name(),
                 kMaxRayJobName - (pod::GeneratesName(job) ? kGeneratedSuffix : 0));
  pod::CheckName(job, name, report);
  return pod::NewWorkload(HasSpelling(job, kAlphaSpelling) ? kAlphaApiVersion : kApiVersion,
                          kRayJob, name, job);
}

void WriteEntrypoint(const v1::Job& job, Cluster& cluster, Node& spec, Report& report) {
  const std::string& text = cluster.entrypoint;
  if (text.empty()) return;
  const auto* mode = OwnSetting(job, "submissionMode");
  if (text.size() > kMaxArgumentBytes - kMaxDnsLabel) {
    report.Add(Code::kLimitExceeded, ContainerId{}.Field("script"),
               "the entrypoint is longer than the 128 KiB that Linux allows",
               "put the text in config_maps or in the image, and run it from there");
  } else if (SurvivesSubmitter(text) || HasSpelling(job, kBareEntrypoint) ||
             (mode != nullptr && mode->string_value() == "HTTPMode")) {
    spec.Add("entrypoint", text);
  } else if (!UsesExistingCluster(job)) {
    v1::Container& head = *cluster.pods.mutable_groups(cluster.head)->mutable_containers(0);
    spec.Add("entrypoint", PassInVariable(text, head));
  } else {
    spec.Add("entrypoint", text);
    spec.Add("submissionMode", "HTTPMode");
    report.Add(
        Code::kConverted, ContainerId{}.Field("script"),
        "the job is submitted in HTTPMode, since a submitter's shell would act on this text");
  }
}

// The operator's clock starts again with each attempt.
void WriteTimeLimit(const v1::Job& job, Node& spec, Report& report) {
  if (!job.has_time_limit() && !job.has_deadline()) return;
  int64_t seconds = std::numeric_limits<int64_t>::max();
  if (job.has_time_limit()) seconds = job.time_limit().seconds();
  if (job.has_deadline()) seconds = std::min(seconds, job.deadline().seconds());
  if (seconds > std::numeric_limits<int32_t>::max()) {
    report.Add(Code::kLimitExceeded, job.has_time_limit() ? "time_limit" : "deadline",
               "a RayJob's time limit is at most 68 years", "leave it out for no limit");
  }
  spec.Add("activeDeadlineSeconds", Node::Int(seconds));
  if (job.has_time_limit() && !IsReadFrom(job, kKubeRay)) {
    report.Add(Code::kConverted, "time_limit",
               "the limit, or the deadline if that is shorter, includes the cluster's start");
  }
  if (!job.has_deadline()) return;
  if (job.retries().limit() > 0) {
    report.Add(Code::kBehaviorDiffers, "deadline", "KubeRay counts it anew for each attempt",
               "set time_limit, or allow no retries");
  } else {
    report.Add(Code::kConverted, "deadline", "there is one attempt, and this limits its time");
  }
}

void WriteRetries(const v1::Job& job, Node& spec, Report& report) {
  const v1::Retries& retries = job.retries();
  if (retries.limit() > 0) spec.Add("backoffLimit", Node::Int(retries.limit()));
  if (!retries.exit_rules().empty()) {
    report.Add(Code::kFieldDropped, "retries.exit_rules", "KubeRay retries every failure alike",
               "allow no retries, or let the program itself start again where it should");
  }
  if (retries.scope() == v1::RETRY_SCOPE_ELEMENT) {
    report.Add(Code::kConverted, "retries.scope",
               "there is one replica, so its count is the job's");
  }
  if (retries.in_place()) {
    report.Add(Code::kBehaviorDiffers, "retries.in_place",
               "each attempt gets a new cluster, without the last one's scratch volumes",
               "keep on a claim what the next attempt needs");
  }
  if (pod::LostNodesAreFree(job)) {
    report.Add(Code::kBehaviorDiffers, "retries.count_lost_nodes",
               "KubeRay counts a lost node as a failure, and does not start the job again for free",
               "raise retries.limit");
  }
}

// Volumes that the operator adds are mounted like Kubernetes' own, and not declared.
Node TemplateOf(v1::Job& pods, int index, const Node& pod_spec, Report& report) {
  std::vector<std::string> injected;
  for (v1::Volume& volume : *pods.mutable_groups(index)->mutable_volumes()) {
    if (volume.native() != kKubeRay) continue;
    volume.set_native(std::string(pod::kManager));
    injected.push_back(volume.name());
  }
  Node pod = pod::WriteTemplate(pods, index, pod::Facts(), Node::Map(), pod_spec, report);
  if (injected.empty()) return pod;
  EraseChildren(pod.At("spec"), "volumes", [&](const Node& volume) {
    return volume.children().size() == 1 && absl::c_linear_search(injected, volume.TextAt("name"));
  });

  return pod;
}

// Adds the pod template and the group's native settings to `out`.
Node FinishGroup(v1::Job& pods, int index, const Node& pod_spec, absl::string_view type, Node out,
                 Report& report) {
  Node pod = TemplateOf(pods, index, pod_spec, report);
  const v1::TaskGroup& group = pods.groups(index);
  for (const bool init : {true, false}) {
    const auto& containers = init ? group.init_containers() : group.containers();
    for (int i = 0; i < containers.size(); ++i) {
      if (containers[i].native_configs().empty()) continue;
      Node& list = pod.At("spec").At(init ? "initContainers" : "containers");
      if (i >= std::ssize(list.children())) break;
      pod::ApplyNative(containers[i].native_configs(), ContainerId{index, i, init}.Field(),
                       "Container", list.children()[i], report, kKubeRay);
    }
  }
  out.Add("template", std::move(pod));
  pod::ApplyNative(group.native_configs(), GroupField(index), type, out, report, kKubeRay);
  return out;
}

void ReportFixedSize(const v1::TaskGroup& group, int index, Report& report) {
  for (const char* field : FieldsSetIn(group, {"min_replicas", "max_replicas"})) {
    report.Add(Code::kFieldDropped, JoinPath(GroupField(index), field),
               "only a group of Ray workers can grow and shrink, so this one has a fixed size",
               "set replicas to the size that the job should have");
  }
}

Node WriteHead(Cluster& cluster, const Node& pod_spec, Report& report) {
  Node out = pod::MapOf("rayStartParams", Node::Map());
  if (cluster.driven) {
    out.At("rayStartParams").Add("num-cpus", "0");
    Report said_for_the_workers(/*capacity=*/0, &report);
    return FinishGroup(cluster.pods, cluster.head, pod_spec, kHeadType, std::move(out),
                       said_for_the_workers);
  }
  const v1::TaskGroup& group = cluster.pods.groups(0);
  ReportFixedSize(group, 0, report);
  if (!group.name().empty() && !IsReadFrom(cluster.pods, kKubeRay)) {
    report.Add(Code::kConverted, "groups[0].name", "the group becomes the head, which has no name");
  }
  return FinishGroup(cluster.pods, 0, pod_spec, kHeadType, std::move(out), report);
}

Node WriteWorkers(Cluster& cluster, int index, const Node& pod_spec, Report& report) {
  const v1::TaskGroup& group = cluster.pods.groups(index);
  std::string name = group.name();
  if (name.empty()) name = index == 1 ? "workers" : absl::StrCat("workers-", index);
  if (!pod::IsLabelValue(name) || cluster.driven) name = pod::AsDnsLabel(name);
  if (cluster.driven && name == "head") name = "head-workers";  // Kueue keeps the name for itself.
  if (!group.name().empty()) {
    pod::ReportRenamed("group's name", group.name(), name, JoinPath(GroupField(index), "name"),
                       report);
  }
  const int64_t replicas = ShapeOf(group).replicas * cluster.elements;
  Node out = pod::MapOf("groupName", name);
  out.Add("replicas", Node::Int(replicas));
  Node params = Node::Map();
  if (cluster.driven) {
    ReportFixedSize(group, index, report);
    out.Add("minReplicas", Node::Int(replicas));
    out.Add("maxReplicas", Node::Int(replicas));
    params.Add("resources", absl::StrCat(R"('{")", SlotOf(index), R"(": 1}')"));
  } else {
    if (group.has_min_replicas()) out.Add("minReplicas", Node::Int(group.min_replicas()));
    if (group.has_max_replicas()) out.Add("maxReplicas", Node::Int(group.max_replicas()));
  }
  out.Add("rayStartParams", std::move(params));
  return FinishGroup(cluster.pods, index, pod_spec, kWorkerType, std::move(out), report);
}

Node WriteCluster(Cluster& cluster, const Node& pod_spec, Report& report) {
  Node out = pod::MapOf("headGroupSpec", WriteHead(cluster, pod_spec, report));
  for (int i = 0; i < cluster.pods.groups_size(); ++i) {
    if (i == cluster.head) continue;
    out.At("workerGroupSpecs").Append(WriteWorkers(cluster, i, pod_spec, report));
  }
  return out;
}

void ReportUnusedPod(const Cluster& cluster, const Node& pod_spec, Report& report) {
  v1::TaskGroup group = cluster.pods.groups(0);
  group.mutable_containers(0)->clear_spellings();
  if (cluster.driven) {
    report.Add(Code::kUnsupported, "native_configs.kuberay.spec.clusterSelector",
               "replicas, arrays and services need workers that are made for them",
               "remove clusterSelector, and give the job an image");
  } else if (group.containers(0).ByteSizeLong() > 0 || !pod_spec.empty() ||
             group.ByteSizeLong() > 2) {  // An empty container takes two bytes.
    report.Add(Code::kFieldDropped, GroupField(0),
               "the job runs in an existing cluster's pods, so only its program and its plain "
               "variables apply",
               "remove clusterSelector, and give the job an image");
  }
}

void ReportExpandedText(const v1::Job& job, const Node& spec, Report& report) {
  const Node* metadata = spec.Find("metadata");
  if (IsReadFrom(job, kKubeRay) || spec.TextAt("submissionMode") == "HTTPMode" ||
      (SurvivesQuoting(spec.TextAt("runtimeEnvYAML")) &&
       (metadata == nullptr || SurvivesQuoting(document::ToCompactJson(*metadata))))) {
    return;
  }
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "native_configs.ray",
             "the submitter's shell expands the $ or ` in the runtime environment or metadata",
             "set native_configs.kuberay.spec.submissionMode to HTTPMode");
}

// With a profile's defaults on its head, a driven job is read back as a plain cluster, whose
// runtime environment is written sorted.
void SortRuntimeEnv(Node& spec) {
  const Node runtime_env = ParseMapping(spec.TextAt("runtimeEnvYAML"));
  if (runtime_env.empty()) return;
  const Node sorted = document::FromStruct(pod::AsStruct(runtime_env));
  spec.Set("runtimeEnvYAML", Node::String(document::ToYaml(sorted)));
}

// Adds to the job's native_configs.kuberay.spec, unless that has the key.
void AddOwnSetting(absl::string_view key, Node value, v1::Job& job) {
  if (value.is_null() || OwnSetting(job, key) != nullptr) return;
  EditNative(job, [&](Node& native) { native.At("spec").Set(key, std::move(value)); });
}

// A request's entrypoint gets a thread for each CPU that it reserves. Its tasks need CPUs too, so
// the head counts each of its own twice.
void ReserveForEntrypoint(v1::Job& job) {
  v1::TaskGroup& head = *job.mutable_groups(0);
  const int64_t threads = ray_job::RaysThreadCount(head);
  Node native = pod::NativeNode(head, kKubeRay);
  if (job.written_for() != ray_job::kRay || threads == 1 || job.groups_size() > 1 ||
      !DescribesCluster(job) || UsesExistingCluster(job) || !native.empty() ||
      !ray_job::TakesRaysThreadCount(head.containers(0))) {
    return;
  }
  native.At("rayStartParams").Add("num-cpus", absl::StrCat(2 * threads));
  pod::SetNative(native, kKubeRay, *head.mutable_native_configs());
  AddOwnSetting("entrypointNumCpus", Node::Int(threads), job);
  // Once it reserves anything, the entrypoint sees only the GPUs that it reserves.
  if (const int64_t gpus = AmountsOf(head).milligpus.value_or(0); gpus > 0) {
    AddOwnSetting("entrypointNumGpus", Node::Int(DivideUp(gpus, kMilli)), job);
  }
}

// The job with the settings that make KubeRay run it as its own manager would.
v1::Job AdaptedToKubeRay(v1::Job job, Report& report) {
  pod::MoveNativesToFields(job);
  RetryTimeouts(job, report);
  ReserveForEntrypoint(job);
  // HTTPMode has no submitter, whose shell would expand this text.
  if (!SurvivesQuoting(document::ToCompactJson(pod::NativeNode(job, ray_job::kRay)))) {
    AddOwnSetting("submissionMode", Node::String("HTTPMode"), job);
  }
  return job;
}

void AddSubmitter(const Node& spec, bool driven, const Context& context, v1::Job& job) {
  const auto* mode = OwnSetting(job, "submissionMode");
  if (mode != nullptr && mode->string_value() != "K8sJobMode") return;
  // A profile's defaults reach the submitter only through a template.
  const bool has_defaults = SectionOf<Settings>(context.profile, pod::kManager) != nullptr;
  AddOwnSetting("submitterPodTemplate",
                SubmitterFor(Below(spec, {"rayClusterSpec", "headGroupSpec", "template"}),
                             !driven && AmountsOf(job.groups(0)).milligpus > 0, has_defaults),
                job);
}

}  // namespace

Node WriteRayJob(const v1::Job& given, const Context& context, Report& report, bool as_released) {
  std::optional<v1::Job> adapted;
  if (!IsReadFrom(given, kKubeRay) && !as_released) adapted = AdaptedToKubeRay(given, report);
  if (!adapted && HasSpelling(given, kRayNeedsSpelling)) adapted = given;
  const v1::Job& job = adapted ? *adapted : given;
  Node object = NewRayJob(job, report);
  Node pod_spec = Node::Map();
  pod::WriteQueueing(job, object.At("metadata"), pod_spec, report);
  pod::WriteLabels(job.labels(), job.annotations(), "", object.At("metadata"), report);

  Cluster cluster = ClusterFor(job, report, as_released);
  Node spec = Node::Map();
  WriteEntrypoint(job, cluster, spec, report);
  ApplyRequestSettings(job, std::move(cluster.env_vars), spec, report);
  if (OwnSetting(job, "shutdownAfterJobFinishes") == nullptr) {
    spec.Add("shutdownAfterJobFinishes", Node::Bool(true));
  }
  pod::WriteSuspend(job, spec);
  WriteRetries(cluster.pods, spec, report);
  WriteTimeLimit(cluster.pods, spec, report);
  if (UsesExistingCluster(job)) {
    ReportUnusedPod(cluster, pod_spec, report);
  } else {
    if (adapted) AddRayNeeds(job, cluster, report);
    if (!IsReadFrom(job, kKubeRay)) {
      report.Add(Code::kAssumed, ContainerId{}.Field("image"),
                 "the image is taken to hold Ray, with its dashboard, and bash",
                 R"(if it does not, build it with: pip install "ray[default]")");
    }
    spec.Add("rayClusterSpec", WriteCluster(cluster, pod_spec, report));
    if (adapted) AddSubmitter(spec, cluster.driven, context, *adapted);
  }
  object.Add("spec", std::move(spec));
  ApplyJobSettings(job, object, report);
  pod::ApplyNative(job.native_configs(), "", kRayJob, object, report, kKubeRay);
  if (HasSpelling(job, kImplicitShutdown) &&
      !object.At("spec").At("shutdownAfterJobFinishes").as_bool()) {
    object.At("spec").Erase("shutdownAfterJobFinishes");
  }
  site_defaults::ApplyProfile(job, context.profile, object, report, cluster.driven);
  if (adapted) AddRayMemory(job, cluster.driven, context.profile, object.At("spec"), report);
  if (cluster.driven && SectionOf<Settings>(context.profile, pod::kManager) != nullptr) {
    SortRuntimeEnv(object.At("spec"));
  }
  ReportExpandedText(job, object.At("spec"), report);
  ReportRefusals(job, object.At("spec"), report);
  return object;
}

absl::StatusOr<std::vector<v1::Document>> WriteManifests(const v1::Job& given,
                                                         const Context& context, Report& report) {
  const std::optional<v1::Job> placed = site_defaults::PlaceAtSite(given, context, report);
  const v1::Job& job = placed ? *placed : given;
  std::vector<v1::Document> documents = pod::WriteCompanions(job, report);
  const Node object = WriteRayJob(job, context, report);
  site_defaults::CheckAtSite(job, object, context, report);
  documents.push_back(pod::ToDocument(object, report));
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return documents;
}

}  // namespace jobglot::kuberay
