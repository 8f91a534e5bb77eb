#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/backends/kuberay/backend.h"
#include "translators/backends/kuberay/existing_cluster.h"
#include "translators/backends/kuberay/model.h"
#include "translators/backends/kuberay/ray_additions.h"
#include "translators/backends/kuberay/timeouts.h"
#include "translators/backends/kuberay/wrapper.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/limits.h"
#include "translators/core/quantity.h"
#include "translators/core/references.h"
#include "translators/core/shape.h"
#include "translators/document/edit.h"
#include "translators/document/emit.h"
#include "translators/kube/pod/fields.h"
#include "translators/ray_job/env_vars.h"
#include "translators/ray_job/work.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

struct NativeAdvice {
  absl::string_view key_part;
  absl::string_view hint;
  v1::Impact impact = v1::IMPACT_HANDLING;
};

constexpr absl::string_view kFixedHint = "the cluster keeps its first size; set replicas to suit";
constexpr absl::string_view kOwnCommandHint = "move what this does into the entrypoint";
constexpr absl::string_view kParamsHint = "state these in rayStartParams";
constexpr auto kNativeAdvice = std::to_array<NativeAdvice>({
    {"clusterSelector", "the job does not go to that cluster; see that it gets the one it needs",
     v1::IMPACT_PREREQUISITE},
    {"ttlSecondsAfterFinished", "the cluster ends with the job"},
    {"deletionStrategy", "the cluster ends with the job"},
    {"submitter", "nothing submits the job from outside; move this into the entrypoint"},
    {"ervice", "nothing gives the head a fixed address there; clients need its node's name"},
    {"utoscal", kFixedHint},
    {"idleTimeout", kFixedHint},
    {"tlsOptions", "traffic is not encrypted; set Ray's RAY_USE_TLS variables yourself",
     v1::IMPACT_RESULT},
    {"networkPolicy", "nothing limits the job's traffic there; ask the site", v1::IMPACT_RESULT},
    {"command", kOwnCommandHint, v1::IMPACT_RESULT},
    {"args", kOwnCommandHint, v1::IMPACT_RESULT},
    {"resources", kParamsHint, v1::IMPACT_RESULT},
});

// What the RayJob says of its cluster as a whole.
struct ClusterSettings {
  bool autoscales = false;
  // Its rayVersion is older than Ray's token authentication.
  bool lacks_tokens = false;
};

bool PredatesTokens(absl::string_view version) {
  constexpr std::pair<int, int> kFirstWithTokens = {2, 52};
  const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(version, '.');
  std::pair<int, int> stated;
  return absl::SimpleAtoi(parts.first, &stated.first) &&
         absl::SimpleAtoi(parts.second, &stated.second) && stated < kFirstWithTokens;
}

// Moves the fields of the RayJob that are for the Jobs API into the request.
void TakeRequestFields(Node& spec, Node& request, Report& report) {
  for (const RequestField& field : kRequestFields) {
    Node value = Extract(spec, field.spec);
    if (value.is_null() || (value.is_string() && value.text().empty())) continue;
    if (field.spec == "entrypointResources") value = ParseMapping(value.text());
    if (value.is_null()) {
      report.Add(Code::kInvalidValue, "native_configs.kuberay.spec.entrypointResources",
                 "this is not a JSON object", R"(write it like '{"TPU": 1}')");
    }
    request.Set(field.request, std::move(value));
  }
}

// Removes from the job all that is for the Jobs API, and what concerns only the operator.
Node TakeRequest(v1::Job& job, ClusterSettings& settings, Report& report) {
  Node request = pod::NativeNode(job, ray_job::kRay);
  job.mutable_native_configs()->erase(std::string(ray_job::kRay));
  EditNative(job, [&](Node& native) {
    Node& spec = native.At("spec");
    TakeRequestFields(spec, request, report);
    spec.Erase("submissionMode");
    spec.Erase("shutdownAfterJobFinishes");
    Node& cluster = spec.At("rayClusterSpec");
    settings.autoscales = Below(cluster, {"enableInTreeAutoscaling"}).as_bool();
    settings.lacks_tokens = PredatesTokens(cluster.TextAt("rayVersion"));
    if (cluster.Erase("authOptions")) {
      report.Add(Code::kConverted, "native_configs.kuberay.spec.rayClusterSpec.authOptions",
                 "a cluster that the job starts has a token of its own");
    }
    if (cluster.Erase("rayVersion")) {
      report.Add(Code::kAssumed, "native_configs.kuberay.spec.rayClusterSpec.rayVersion",
                 "the job runs on whichever version of Ray it finds");
    }
    if (cluster.empty()) spec.Erase("rayClusterSpec");
    if (spec.empty()) native.Erase("spec");
  });
  return request;
}

// Ray gives the runtime environment's variables to its tasks too, on any node.
void MoveVariablesToRequest(v1::Container& head, Node& request) {
  EraseIf(*head.mutable_env(), [&](const v1::EnvVar& variable) {
    if (!variable.has_value() || head.expand_references() ||
        !ray_job::ArrivesUnchanged(variable.name(), variable.value(), /*in_image=*/false))
      return false;
    request.At("runtime_env").At("env_vars").Add(variable.name(), variable.value());
    return true;
  });
}

// How many pods the operator would start for a worker group.
int64_t TakeWorkerCount(v1::TaskGroup& group, int index, bool autoscales, const Limits& limits,
                        Report& report) {
  int64_t count = std::max<int64_t>(ShapeOf(group).replicas, group.min_replicas());
  if (count == 0 && autoscales) count = 1;
  if (group.has_max_replicas()) count = std::min<int64_t>(count, group.max_replicas());
  EditNative(group, [&](Node& native) {
    if (const Node hosts = Extract(native, "numOfHosts"); !hosts.is_null()) {
      count = SaturatingMultiply(count, std::max<int64_t>(hosts.as_int(), 0));
    }
    if (Extract(native, "suspend").as_bool()) count = 0;
  });
  const std::string field = JoinPath(GroupField(index), "replicas");
  if (count > limits.replicas) {
    report.Add(Code::kLimitExceeded, field, absl::StrCat(count, " workers are too many"),
               "lower replicas, minReplicas or numOfHosts");
    return 1;
  }
  if (count != ShapeOf(group).replicas || count == 0) {
    report.Add(Code::kConverted, field,
               count == 0 ? "the group has no workers, so it is left out"
                          : absl::StrCat("the group has ", count, " workers, one for each host"));
  }
  return count;
}

// The operator joins the container's own command and arguments into one line for bash.
std::string TakePreStartCommand(v1::Container& container) {
  std::string text;
  EditNative(container, [&](Node& native) {
    for (const absl::string_view key : {"command", "args"}) {
      for (const Node& word : ChildrenAt(native, key)) absl::StrAppend(&text, " ", word.text());
    }
    // One that starts Ray itself cannot run here, and is left to be reported.
    if (absl::StrContains(text, "ray start") || absl::StrContains(text, "RAY_START_CMD")) {
      text.clear();
      return;
    }
    native.Erase("command");
    native.Erase("args");
  });
  return UnescapeReferences(absl::StripLeadingAsciiWhitespace(text));
}

// Ray has other ports under the wrapper, which watches it anyway.
void DropProbesOfRay(v1::Container& container, int index, Report& report) {
  const auto drops = [&](const v1::Probe& probe, absl::string_view field) {
    constexpr auto kRaysPorts = std::to_array<int>({6379, 8265, 52365});
    const auto asks_ray = [](absl::string_view text) {
      return absl::StrContains(text, "_healthz") || absl::StrContains(text, "/api/healthz") ||
             absl::StrContains(text, "health-check");
    };
    if (!absl::c_linear_search(kRaysPorts, probe.port()) && !asks_ray(probe.http_path()) &&
        absl::c_none_of(probe.command(), asks_ray)) {
      return false;
    }
    report.Add(Code::kConverted, ContainerId{index}.Field(field),
               "the wrapper watches Ray in place of this probe");
    return true;
  };
  if (drops(container.startup_probe(), "startup_probe")) container.clear_startup_probe();
  if (drops(container.liveness_probe(), "liveness_probe")) container.clear_liveness_probe();
}

// The wrapper refuses to start a Ray without tokens, unless this variable is set.
void AcceptRayWithoutTokens(v1::Job& job, Report& report) {
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT},
             "native_configs.kuberay.spec.rayClusterSpec.rayVersion",
             "this Ray has no authentication, so whoever reaches its ports can run code as you",
             "use Ray 2.52 or later, and say so in rayVersion");
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    AppendVariable(*group.mutable_containers(0), "JOBGLOT_RAY_UNPROTECTED").set_value("1");
  }
}

void Wrap(v1::TaskGroup& group, int index, RayNode node, Report& report) {
  EditNative(group, [&](Node& native) {
    node.options =
        StartOptions(group, Extract(native, "rayStartParams"),
                     JoinPath(GroupField(index), "native_configs.kuberay.rayStartParams"), report);
  });
  v1::Container& container = *group.mutable_containers(0);
  node.prepare = TakePreStartCommand(container);
  DropProbesOfRay(container, index, report);
  if (!container.wrapper().empty()) {
    const std::vector<std::string> words = shell::CommandLineOf(container);
    container.mutable_command()->Assign(words.begin(), words.end());
    container.clear_script();
  }
  container.set_wrapper(WrapperFor(node));
}

void StartCluster(v1::Job& job, RayNode head, bool autoscales, const Limits& limits,
                  Report& report) {
  for (int i = 1; i < job.groups_size(); ++i) {
    v1::TaskGroup& group = *job.mutable_groups(i);
    group.set_replicas(static_cast<int32_t>(TakeWorkerCount(group, i, autoscales, limits, report)));
    for (const char* field : FieldsSetIn(group, {"min_replicas", "max_replicas"})) {
      report.Add(Code::kFieldDropped, JoinPath(GroupField(i), field),
                 "without KubeRay, the number of workers never changes",
                 "set replicas to the number that should run");
    }
    group.clear_min_replicas();
    group.clear_max_replicas();
    head.workers += group.replicas();
    Wrap(group, i, {}, report);
  }
  auto& groups = *job.mutable_groups();
  groups.erase(std::remove_if(groups.begin() + 1, groups.end(),
                              [](const v1::TaskGroup& group) { return group.replicas() == 0; }),
               groups.end());
  Wrap(groups[0], 0, std::move(head), report);
  MakeSidecars(groups[0]);
  if (!HasNamed(groups[0].containers(0).env(), "JOBGLOT_RAY_UNPROTECTED"))
    report.Require(v1::REQUIREMENT_KIND_VERSION, "ray", "2.52");
  report.Add(Code::kEnvironmentEmulated, ContainerId{}.Field("wrapper"),
             "a wrapper starts a Ray cluster for the entrypoint, and ends it afterwards",
             R"(the image, or else the node, needs python3 with "ray[default]>=2.52")");
}

// Whether the group has rayStartParams or a command beside its wrapper. Wrap moves both into the
// wrapper, so someone has added these since.
bool HasSettingsBesideWrapper(const v1::TaskGroup& group) {
  v1::Container container = group.containers(0);
  return pod::NativeNode(group, kKubeRay).Find("rayStartParams") != nullptr ||
         !TakePreStartCommand(container).empty();
}

void Unwrap(v1::TaskGroup& group, const RayNode& node) {
  v1::Container& container = *group.mutable_containers(0);
  container.clear_wrapper();
  EditNative(group, [&](Node& native) {
    pod::AddFilled(native, "rayStartParams", StartParams(group, node.options));
  });
  if (node.prepare.empty()) return;
  EditNative(container, [&](Node& native) {
    native.At("command").Append(Node::String(EscapeReferences(node.prepare)));
  });
}

bool UnwrapCluster(v1::Job& job) {
  std::vector<RayNode> nodes;
  int64_t workers = 0;
  for (const v1::TaskGroup& group : job.groups()) {
    std::optional<RayNode> node = ParseWrapper(group.containers(0).wrapper());
    if (!node || node->head != nodes.empty()) return false;
    if (group.auxiliary() == node->head || HasSettingsBesideWrapper(group)) return false;
    // PackEnvironment refuses any other layout, so the wrapper of such a job must stay.
    v1::Container program = group.containers(0);
    program.clear_wrapper();
    if (HasEntrypoint(program) != node->head || (node->head && ShapeOf(group).replicas > 1))
      return false;
    Report ignored(/*capacity=*/0);
    if (StartOptions(group, StartParams(group, node->options), "", ignored) != node->options) {
      return false;
    }
    if (!node->head) workers += ShapeOf(group).replicas;
    nodes.push_back(*std::move(node));
  }
  const Node request = ParseMapping(nodes.front().request);
  if (!request.is_map() || workers != nodes.front().workers ||
      NativeConfigOf(job, ray_job::kRay) != nullptr)
    return false;
  for (int i = 0; i < job.groups_size(); ++i) Unwrap(*job.mutable_groups(i), nodes[i]);
  pod::SetNative(request, ray_job::kRay, *job.mutable_native_configs());
  RestoreTimeLimit(nodes.front().time_limit, job);
  return true;
}

}  // namespace

void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report) {
  const auto has_program = [](const v1::TaskGroup& group) {
    return !group.auxiliary() || HasEntrypoint(group.containers(0));
  };
  if (!HasEntrypoint(job.groups(0).containers(0))) {
    report.Add(Code::kUnsupported, ContainerId{}.Field("command"),
               "the RayJob has no entrypoint, and only KubeRay can wait for a job to be submitted",
               "set entrypoint");
    return;
  }
  if (std::any_of(job.groups().begin() + 1, job.groups().end(), has_program) ||
      ShapeOf(job.groups(0)).replicas > 1) {
    report.Add(Code::kConflict, "written_for",
               "a job for KubeRay has one head, and then only auxiliary groups without a program",
               "remove written_for if the job needs no Ray cluster");
    return;
  }
  ClusterSettings settings;
  Node request = TakeRequest(job, settings, report);
  const int64_t time_limit = MakeTimeoutFinal(job, target, report);
  if (target.Includes(ray_job::kRay))
    return ReduceToRequest(job, std::move(request), target, report);
  if (HasSpelling(job, kEnvVarsSpelling)) {
    MoveVariablesToRequest(*job.mutable_groups(0)->mutable_containers(0), request);
  }
  if (HasSpelling(job, kRayNeedsSpelling))
    AddRayMemory(*job.mutable_groups(0)->mutable_containers(0));
  if (settings.lacks_tokens) AcceptRayWithoutTokens(job, report);
  StartCluster(
      job, {.head = true, .time_limit = time_limit, .request = document::ToCompactJson(request)},
      settings.autoscales, context.limits, report);
}

bool UnpackEnvironment(v1::Job& job, Report& report) {
  if (UnwrapCluster(job)) return true;
  // The wrapper to blame is the first that cannot be parsed, or else the first of all.
  std::optional<ContainerId> blamed;
  for (int i = 0; i < job.groups_size(); ++i) {
    const std::string& wrapper = job.groups(i).containers(0).wrapper();
    if (!LooksLikeWrapper(wrapper)) continue;
    const bool parses = ParseWrapper(wrapper).has_value();
    if (!blamed || !parses) blamed = ContainerId{i};
    if (!parses) break;
  }
  if (blamed) {
    shell::ReportNotReadBack(job.groups(blamed->group).containers(0).wrapper(),
                             blamed->Field("wrapper"), report);
  }
  return false;
}

NativeLoss LossOfNative(absl::string_view key, const Context& /*context*/) {
  for (const NativeAdvice& advice : kNativeAdvice) {
    if (absl::StrContains(key, advice.key_part)) return {advice.impact, advice.hint};
  }
  return {};
}

}  // namespace jobglot::kuberay
