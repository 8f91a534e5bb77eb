#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "translators/backends/kuberay/backend.h"
#include "translators/backends/kuberay/cluster.h"
#include "translators/backends/kuberay/entrypoint.h"
#include "translators/backends/kuberay/model.h"
#include "translators/backends/kuberay/ray_additions.h"
#include "translators/core/check_job.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/references.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_template.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/site_defaults/fit_to_site.h"
#include "translators/ray_job/driver_programs.h"
#include "translators/ray_job/plan.h"
#include "translators/ray_job/work.h"

namespace jobglot::kuberay {
namespace {

using document::Cursor;
using document::Node;

// The operator runs the Ray container's own command before `ray start`. In the Job that place is
// the entrypoint's.
Node ExtractOwnCommand(const Cursor& group, ContainerId id, SourceMap& origins) {
  Node own = Node::Map();
  const std::vector<Cursor> containers = pod::PodSpecOf(group).Items("containers");
  if (containers.empty() || !containers.front()) return own;
  for (const absl::string_view key : {"command", "args"}) {
    origins.Record(JoinPath(pod::NativeField(id.Field(), kKubeRay), key),
                   containers.front().At(key).place());
    pod::AddFilled(own, key, Extract(containers.front().node(), key));
  }
  return own;
}

// A container may mount a volume that the operator adds to the pod.
void DeclareOperatorVolumes(v1::TaskGroup& group) {
  for (const char* name : {"ray-logs", "ray-tls", "ray-token", "shared-mem"}) {
    const auto mounts = [&](const v1::Container& container) {
      return absl::c_any_of(container.mounts(),
                            [&](const v1::Mount& each) { return each.volume() == name; });
    };
    if (!AnyContainer(group, mounts) || HasNamed(group.volumes(), name)) continue;
    v1::Volume& volume = *group.add_volumes();
    volume.set_name(name);
    volume.set_native(std::string(kKubeRay));
  }
}

void ReadGroup(const Cursor& source, absl::string_view type, ParsedJob& parsed) {
  const int index = parsed.job.groups_size() - 1;
  const Node own = ExtractOwnCommand(source, {index}, parsed.origins);
  pod::ReadTemplate(source.Map("template"), pod::Facts(), index, parsed.job, parsed.origins);
  v1::TaskGroup& group = *parsed.job.mutable_groups(index);
  if (group.containers().empty()) group.add_containers();
  DeclareOperatorVolumes(group);
  pod::SetNative(own, kKubeRay, *group.mutable_containers(0)->mutable_native_configs());
  pod::KeepNative(source.For(GroupField(index)), type, *group.mutable_native_configs(),
                  parsed.origins, kKubeRay);
}

void ReadWorkers(const Cursor& item, ParsedJob& parsed) {
  v1::TaskGroup& group = *parsed.job.add_groups();
  const Cursor source = item.For(GroupField(parsed.job.groups_size() - 1));
  group.set_auxiliary(true);
  group.set_name(pod::TakeRequired(source, "groupName", "name"));
  group.set_replicas(source.TakeInt32("replicas", "replicas").value_or(0));
  if (const auto count = source.TakeInt32("minReplicas", "min_replicas")) {
    group.set_min_replicas(*count);
  }
  if (const auto count = source.TakeInt32("maxReplicas", "max_replicas")) {
    group.set_max_replicas(*count);
  }
  ReadGroup(source, kWorkerType, parsed);
}

void ReadLifeCycle(const Cursor& spec, v1::Job& job) {
  pod::ReadSuspend(spec, job);
  if (auto limit = pod::TakeSeconds(spec, "activeDeadlineSeconds", "time_limit")) {
    *job.mutable_time_limit() = *std::move(limit);
  }
  v1::Retries& retries = *job.mutable_retries();
  retries.set_limit(spec.TakeInt32("backoffLimit", "retries").value_or(0));
  retries.set_count_lost_nodes(true);
  pod::TakeIf(spec, "shutdownAfterJobFinishes", Node::Bool(true));
}

void ReadMetadata(const Cursor& object, ParsedJob& parsed) {
  v1::Job& job = parsed.job;
  const Cursor metadata = object.Map("metadata");
  pod::ReadName(metadata, job);
  pod::ReadLabels(metadata, job);
  // The rest, such as finalizers, suits any Kubernetes object.
  if (const std::optional<Node> rest = metadata.Rest(); rest && !rest->empty()) {
    pod::SetNative(pod::MapOf("metadata", *rest), pod::kManager, *job.mutable_native_configs());
  }
  metadata.Take("native_configs.kubernetes.metadata");
}

void NameHead(v1::Job& job) {
  if (job.groups_size() == 1) return;
  std::string name = "head";
  while (HasNamed(job.groups(), name)) name.insert(0, "ray-");
  job.mutable_groups(0)->set_name(name);
}

void ReadHead(const Cursor& spec, ParsedJob& parsed) {
  v1::TaskGroup& group = *parsed.job.add_groups();
  if (const Cursor cluster = spec.Map("rayClusterSpec")) {
    return ReadGroup(cluster.Map("headGroupSpec"), kHeadType, parsed);
  }
  group.add_containers();
  if (spec.At("clusterSelector")) return;
  spec.At("rayClusterSpec")
      .Add(Code::kMissingField, "the RayJob has no cluster to run on",
           "add rayClusterSpec or clusterSelector, or check the indentation");
}

// `driven` leaves out the head and the entrypoint, and makes the first worker group groups[0].
ParsedJob ReadRayJob(Node node, const std::string& path, bool driven, const Context& context,
                     Report& report) {
  ParsedJob parsed;
  v1::Job& job = parsed.job;
  if (node.TextAt("apiVersion") == kAlphaApiVersion) job.add_spellings(std::string(kAlphaSpelling));
  // KubeRay's default differs from the writer's, so it is made a setting.
  if (Node* given = node.Find("spec"); given != nullptr && given->is_map()) {
    if (given->At("shutdownAfterJobFinishes").is_null()) {
      given->Set("shutdownAfterJobFinishes", Node::Bool(false));
      job.add_spellings(std::string(kImplicitShutdown));
    }
  }
  const site_defaults::SiteTerms site_terms(context.profile, node, driven);
  const Cursor object = Cursor(node, path, report, &parsed.origins).For("");
  object.At("apiVersion").Take();
  object.At("kind").Take("kind");
  const Cursor spec = object.Map("spec");
  std::vector<Cursor> groups = spec.Map("rayClusterSpec").Items("workerGroupSpecs");
  groups.push_back(spec.Map("rayClusterSpec").Map("headGroupSpec"));
  std::vector<Cursor> pod_specs;
  absl::c_transform(groups, std::back_inserter(pod_specs), pod::PodSpecOf);
  pod::ReadQueueing(object.Map("metadata"), pod_specs, job);
  ReadMetadata(object, parsed);
  ReadLifeCycle(spec, job);
  if (driven) {
    groups.back().Take();
    spec.At("entrypoint").Take();
  } else {
    job.set_written_for(std::string(kKubeRay));
    ReadHead(spec, parsed);
    ReadEntrypoint(spec, context.limits, parsed);
  }
  groups.pop_back();
  for (const Cursor& workers : groups) ReadWorkers(workers, parsed);
  if (!driven) NameHead(job);
  ReadRuntimeEnv(spec, context.limits, /*take_variables=*/!driven, parsed);
  pod::KeepNative(object, kRayJob, *job.mutable_native_configs(), parsed.origins, kKubeRay);
  site_terms.AddTo(job);
  return parsed;
}

// Gives a group of workers the program and the size that the driver has for it.
void MergeDrivenGroup(v1::TaskGroup& driven, v1::TaskGroup& group) {
  group.set_name(driven.name());
  group.set_auxiliary(driven.auxiliary());
  group.clear_replicas();
  group.clear_min_replicas();
  group.clear_max_replicas();
  if (driven.has_replicas()) group.set_replicas(driven.replicas());
  EditNative(group, [](Node& native) {
    EraseChildren(native, "rayStartParams",
                  [](const Node& each) { return each.key() == "resources"; });
  });
  v1::Container& container = *group.mutable_containers(0);
  v1::Container& program = *driven.mutable_containers(0);
  MoveProgram(program, container);
  if (container.expand_references() && !program.expand_references()) EscapeWords(container);
  container.mutable_env()->MergeFrom(program.env());
  if (program.has_startup_probe()) *container.mutable_startup_probe() = program.startup_probe();
  if (program.has_liveness_probe()) *container.mutable_liveness_probe() = program.liveness_probe();
}

void RemoveDriverVariables(v1::Job& job) {
  Report ignored(/*capacity=*/0);
  const Cluster cluster = ClusterFor(job, ignored);
  Node request = pod::NativeNode(job, ray_job::kRay);
  Node& runtime_env = request.At("runtime_env");
  EraseChildren(runtime_env, "env_vars", [&](const Node& variable) {
    return ray_job::IsHelper(variable) || cluster.env_vars.Find(variable.key()) != nullptr;
  });
  EraseIfEmpty(request, "runtime_env");
  pod::SetNative(request, ray_job::kRay, *job.mutable_native_configs());
}

// The object without what a person or another release may change freely: the driver's unedited
// helpers, and comments around them.
void MakeComparable(Node& node, const Limits& limits) {
  for (Node& child : node.children()) {
    const std::string key = child.key();
    if (key == "runtimeEnvYAML") {
      child = ParseMapping(child.text());
      std::erase_if(child.At("env_vars").children(), ray_job::IsHelper);
      child.At("env_vars").Erase(ray_job::kHostNameVariable);
    } else if (std::optional<Node> plan = ray_job::PlanIn(
                   key == "value" ? UnescapeReferences(child.text()) : child.text(), limits)) {
      child = ray_job::ComparablePlan(*std::move(plan));
    } else {
      MakeComparable(child, limits);
    }
    child.set_key(key);
  }
}

// Joins the programs of `work` with the pods of the RayJob `pods`. Nothing unless writing the
// result gives `object` again.
std::optional<ParsedJob> ReadDrivenAs(const pod::Object& object, const Node& pods, v1::Job work,
                                      bool as_released, const Context& context) {
  const Limits& limits = context.limits;
  Report report(/*capacity=*/0);
  ParsedJob parsed = ReadRayJob(pods, object.path, /*driven=*/true, context, report);
  v1::Job& job = parsed.job;
  for (int i = 0; i < work.groups_size(); ++i) {
    MergeDrivenGroup(*work.mutable_groups(i), *job.mutable_groups(i));
  }
  job.set_kind(work.kind());
  if (work.has_array()) *job.mutable_array() = work.array();
  if (work.has_array() || work.kind() == v1::JOB_KIND_SERVICE) {
    if (job.has_time_limit() && work.has_array())
      job.set_allocated_deadline(job.release_time_limit());
    if (job.retries().limit() == 0) job.clear_retries();
  }
  if (work.has_time_limit()) *job.mutable_time_limit() = work.time_limit();
  if (work.has_retries() && DriverRetries(work)) {
    *job.mutable_retries() = work.retries();
  }
  CheckJob(job, limits, report);
  if (report.has_errors()) return std::nullopt;
  RemoveDriverVariables(job);
  Node wanted = object.node;
  MakeComparable(wanted, limits);
  const auto gives_object = [&](const Profile* profile) {
    Node written = WriteRayJob(job, {.profile = profile, .limits = limits}, report, as_released);
    MakeComparable(written, limits);
    return written == wanted;
  };
  if (!gives_object(nullptr) && (context.profile == nullptr || !gives_object(context.profile))) {
    return std::nullopt;
  }
  return parsed;
}

// Recovers the job with replicas or an array from a RayJob whose entrypoint is the driver. `plain`
// is that RayJob as it stands. Nothing if it was edited in a way that such a job cannot express.
std::optional<ParsedJob> ReadDriven(const pod::Object& object, const v1::Job& plain,
                                    const Node& env_vars, const Context& context) {
  if (plain.groups_size() == 1 || !HasEntrypoint(plain.groups(0).containers(0)))
    return std::nullopt;
  const v1::Job work = WorkOf(plain.groups(0).containers(0).script(), env_vars, context.limits);
  if (work.groups_size() != plain.groups_size() - 1 || !ray_job::NeedsDriver(work)) {
    return std::nullopt;
  }
  std::vector<Node> guesses = GuessesWithoutRayNeeds(object.node, /*driven=*/true);
  const bool as_released = guesses.empty();
  if (as_released) guesses.push_back(object.node);
  for (const Node& pods : guesses) {
    if (auto parsed = ReadDrivenAs(object, pods, work, as_released, context)) return parsed;
  }
  return std::nullopt;
}

// `plain` without what the writer has added for Ray's sake, if that is unedited.
std::optional<ParsedJob> ReadWithoutRayNeeds(const pod::Object& object, const v1::Job& plain,
                                             const Context& context) {
  for (Node& guess : GuessesWithoutRayNeeds(object.node, /*driven=*/false)) {
    Report report(/*capacity=*/0);
    ParsedJob parsed = ReadRayJob(std::move(guess), object.path, /*driven=*/false, context, report);
    parsed.job.add_spellings(std::string(kRayNeedsSpelling));
    CheckJob(parsed.job, context.limits, report);
    if (report.has_errors()) break;
    const Context bare = {.limits = context.limits};
    if (WriteRayJob(parsed.job, bare, report) == WriteRayJob(plain, bare, report)) return parsed;
  }
  return std::nullopt;
}

// The job that this writer made the RayJob of, if it did and that is unedited. Otherwise the RayJob
// as it stands.
ParsedJob ReadObject(const pod::Object& object, const Context& context, Report& report) {
  ParsedJob plain = ReadRayJob(object.node, object.path, /*driven=*/false, context, report);
  const std::string& runtime_env = Below(object.node, {"spec", "runtimeEnvYAML"}).text();
  std::optional<ParsedJob> original;
  if (absl::StrContains(runtime_env, ray_job::kDriverVariable)) {
    const Node env_vars = ParseMapping(runtime_env).At("env_vars");
    original = ReadDriven(object, plain.job, env_vars, context);
    if (!original)
      ray_job::ReportUnreadDriver(env_vars, plain.origins.Find(ContainerId{}.Field("script")),
                                  report);
  } else if (!report.has_errors()) {
    original = ReadWithoutRayNeeds(object, plain.job, context);
  }
  return std::move(original).value_or(std::move(plain));
}

}  // namespace

std::vector<ParsedJob> ReadRayJobs(std::vector<pod::Object>& objects, const Context& context,
                                   Report& report) {
  std::vector<ParsedJob> jobs;
  pod::ForEachWorkload(objects, kKubeRay, report, [&](pod::Object& object, const pod::Kind& kind) {
    if (pod::CheckObject(object.node, kind.type, object.path, report))
      jobs.push_back(ReadObject(object, context, report));
  });
  if (report.has_errors()) return {};
  return jobs;
}

}  // namespace jobglot::kuberay
