#include "translators/backends/kuberay/ray_additions.h"

#include <array>
#include <cstdint>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kuberay/model.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/fields.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

// Ray's daemons took 837 MiB on an idle head, and each job and task starts one more process.
constexpr int64_t kHeadOverhead = 2048 * kMebibyte;
constexpr int64_t kWorkerOverhead = 1024 * kMebibyte;

constexpr absl::string_view kRayletHealth = "/api/local_raylet_healthz";
constexpr absl::string_view kHeadHealth = "/api/gcs_healthz";
constexpr absl::string_view kNoMemoryMonitor = R"('{"memory_monitor_refresh_ms": 0}')";

struct RayPort {
  absl::string_view parameter;
  int usual;
  // Beyond the ports of Ray's workers, and below those that Linux hands out.
  int spare;
  // By which the operator looks for it among the container's ports.
  absl::string_view name;
  bool head_only;
};

constexpr RayPort kMetricsPort = {"metrics-export-port", 8080, 28080, "metrics", false};
constexpr RayPort kAgentPort = {"dashboard-agent-listen-port", 52365, 22365, "agent", false};
constexpr RayPort kDashboardPort = {"dashboard-port", 8265, 28265, "dashboard", true};
constexpr auto kRayPorts = std::to_array<RayPort>({
    kMetricsPort,
    kAgentPort,
    kDashboardPort,
    {"port", 6379, 26379, "gcs", true},
    {"ray-client-server-port", 10001, 20001, "client", true},
});

// Whether a program of the pod may listen where Ray would.
bool Clashes(const v1::TaskGroup& group, const RayPort& ray) {
  // 8080 is any web server's port. A job that uses one of the others may well mean Ray's.
  const bool common = ray.usual == kMetricsPort.usual;
  const auto uses = [&](const v1::Container& container) {
    const auto declares = [&](const v1::Port& port) {
      return port.port() == ray.usual && (common || !absl::StartsWith(port.name(), ray.name));
    };
    return absl::c_any_of(container.ports(), declares) ||
           (common && (container.startup_probe().port() == ray.usual ||
                       container.liveness_probe().port() == ray.usual ||
                       Mentions(container, absl::StrCat(ray.usual))));
  };
  return AnyContainer(group, uses);
}

int PortIn(const Node& params, const RayPort& ray) {
  int port = 0;
  return absl::SimpleAtoi(params.TextAt(ray.parameter), &port) ? port : ray.usual;
}

void DeclarePort(const RayPort& ray, const Node& params, v1::Container& container) {
  if (HasNamed(container.ports(), ray.name)) return;
  v1::Port& port = *container.add_ports();
  port.set_name(std::string(ray.name));
  port.set_port(PortIn(params, ray));
}

void MovePorts(const v1::TaskGroup& group, int index, bool head, Node& params,
               v1::Container& container, Report& report) {
  for (const RayPort& ray : kRayPorts) {
    if ((ray.head_only && !head) || params.Find(ray.parameter) != nullptr || !Clashes(group, ray)) {
      continue;
    }
    params.Add(ray.parameter, absl::StrCat(ray.spare));
    DeclarePort(ray, params, container);
    report.Add(Code::kConverted, ContainerId{index}.Field("ports"),
               absl::StrCat("Ray's ", ray.name, " port moves to ", ray.spare,
                            ", since the job uses ", ray.usual));
  }
}

// Ray's start takes the place of the program, which runs only once the pod is ready.
void DropNativeProbes(Node& native, int index, Report& report) {
  for (const absl::string_view key : {"startupProbe", "readinessProbe", "livenessProbe"}) {
    if (!native.Erase(key)) continue;
    report.Add(Code::kNativeNotApplied, JoinPath(pod::NativeField(ContainerId{index}.Field()), key),
               "this probe is left out: the program starts only once Ray's own have passed",
               "let the program exit when it is unhealthy");
  }
}

// The operator's own checks and numbers, as requests that the kubelet makes without wget.
void AddRayProbes(bool head, const Node& params, Node& native, v1::Container& container) {
  constexpr int kSeconds = 5;
  constexpr int kFirstCheck = 30;
  constexpr int kFailures = 120;
  if (!container.has_liveness_probe() && native.Find("livenessProbe") == nullptr) {
    v1::Probe& probe = *container.mutable_liveness_probe();
    probe.set_port(PortIn(params, kAgentPort));
    probe.set_http_path(std::string(kRayletHealth));
    probe.mutable_delay()->set_seconds(kFirstCheck);
    probe.mutable_period()->set_seconds(kSeconds);
    probe.mutable_timeout()->set_seconds(kSeconds);
    probe.set_failures(kFailures);
  }
  if (native.Find("readinessProbe") != nullptr) return;
  Node& probe = native.At("readinessProbe");
  probe.Add("httpGet",
            pod::MapOf({{"path", head ? kHeadHealth : kRayletHealth},
                        {"port", Node::Int(PortIn(params, head ? kDashboardPort : kAgentPort))}}));
  probe.Add("periodSeconds", Node::Int(kSeconds));
  probe.Add("timeoutSeconds", Node::Int(kSeconds));
}

// Ray kills a task at 95% of the pod's memory, which a large job's own share would pass.
bool NeedsAllItsMemory(const v1::Job& job) {
  constexpr int64_t kLarge = 8 * kWorkerOverhead;
  return job.written_for() != ray_job::kRay &&
         absl::c_any_of(job.groups(), [](const v1::TaskGroup& group) {
           return HasEntrypoint(group.containers(0)) &&
                  AmountsOf(group).memory_cap_bytes.value_or(0) > kLarge;
         });
}

// Clusters taint such nodes, and let only pods that ask for GPUs past the taint by themselves.
void TolerateGpuNodes(v1::Placement& placement) {
  if (placement.node_selector().empty()) return;
  v1::Toleration& toleration = *placement.add_tolerations();
  toleration.set_key("nvidia.com/gpu");
  toleration.set_any_value(true);
}

// Adds the bytes to the request and the limit that the group's Ray container states.
bool ChangeMemory(Node& group, int64_t bytes) {
  Node* containers = NodeAt(group, {"template", "spec", "containers"});
  if (containers == nullptr || containers->empty()) return false;
  bool changed = false;
  for (Node& amounts : ChildrenAt(containers->children().front(), "resources")) {
    const int64_t stated = ParseUnits(amounts.TextAt("memory")).value_or(Quantity()).value;
    if (stated == 0 || stated <= -bytes) continue;
    const int64_t sum = bytes < 0 ? stated + bytes : SaturatingAdd(stated, bytes);
    amounts.Set("memory", Node::String(FormatBytes(sum)));
    changed = true;
  }
  return changed;
}

void AddOverhead(const v1::Job& job, int index, int64_t bytes, const Profile* profile, Node& group,
                 Report& report) {
  // Workers without a program were sized for Ray.
  if (index >= job.groups_size() || !HasEntrypoint(job.groups(index).containers(0))) return;
  const v1::TaskGroup& own = job.groups(index);
  // A pod that fills its node has no more to get.
  if (profile != nullptr && profile->node && !profile->node->memory.empty() &&
      AmountsOf(own).memory_bytes > ParseUnits(profile->node->memory)->value - bytes) {
    return;
  }
  if (!ChangeMemory(group, bytes)) return;
  const std::string message = absl::StrCat(FormatBytes(bytes), " is added for Ray's own processes");
  const v1::Container& container = own.containers(0);
  const bool has_limit = !container.limits().memory().empty();
  if (has_limit) report.Add(Code::kConverted, ContainerId{index}.Field("limits.memory"), message);
  if (!has_limit || !container.resources().memory().empty()) {
    report.Add(Code::kConverted, ContainerId{index}.Field("resources.memory"), message);
  }
}

void RemoveSparePorts(Node& group, Node& container) {
  Node* params = group.Find("rayStartParams");
  for (const RayPort& ray : kRayPorts) {
    if (params == nullptr || PortIn(*params, ray) != ray.spare) continue;
    params->Erase(ray.parameter);
    EraseChildren(container, "ports", [&](const Node& port) {
      return IntegerAt(port, {"containerPort"}) == ray.spare;
    });
  }
}

void RemoveFromGroup(Node& group, int64_t overhead) {
  Node* containers = NodeAt(group, {"template", "spec", "containers"});
  if (containers == nullptr || containers->empty()) return;
  Node& container = containers->children().front();
  container.Erase("livenessProbe");
  container.Erase("readinessProbe");
  RemoveSparePorts(group, container);
  if (overhead > 0) ChangeMemory(group, -overhead);
}

// `head` has a container.
void RemoveFromHead(Node& head) {
  Node& container = head.At("template").At("spec").At("containers").children().front();
  const absl::Span<Node> ports = ChildrenAt(container, "ports");
  if (ports.size() > 1 && ports.back().TextAt("name") == kDashboardPort.name)
    container.At("ports").children().pop_back();
  if (Below(head, {"rayStartParams"}).TextAt("system-config") == kNoMemoryMonitor) {
    head.At("rayStartParams").Erase("system-config");
  }
  RemoveFromGroup(head, kHeadOverhead);
}

}  // namespace

void AddRayNeeds(const v1::Job& job, Cluster& cluster, Report& report) {
  for (int i = 0; i < cluster.pods.groups_size(); ++i) {
    const bool head = i == cluster.head;
    v1::TaskGroup& group = *cluster.pods.mutable_groups(i);
    v1::Container& container = *group.mutable_containers(0);
    Node settings = pod::NativeNode(group, kKubeRay);
    Node native = pod::NativeNode(container, pod::kManager);
    Node& params = settings.At("rayStartParams");
    if (i < job.groups_size()) {
      MovePorts(job.groups(i), i, head, params, container, report);
      if (HasEntrypoint(job.groups(i).containers(0))) DropNativeProbes(native, i, report);
    } else if (AmountsOf(job.groups(0)).milligpus > 0 && group.has_placement()) {
      TolerateGpuNodes(*group.mutable_placement());
    }
    // The head's Service has only the ports that its container names, if it names any.
    if (head && !container.ports().empty()) DeclarePort(kDashboardPort, params, container);
    if (head && NeedsAllItsMemory(job) && params.Find("system-config") == nullptr) {
      params.Add("system-config", kNoMemoryMonitor);
    }
    AddRayProbes(head, params, native, container);
    if (params.is_null()) settings.Erase("rayStartParams");
    pod::SetNative(settings, kKubeRay, *group.mutable_native_configs());
    pod::SetNative(native, pod::kManager, *container.mutable_native_configs());
  }
}

void AddRayMemory(const v1::Job& job, bool driven, const Profile* profile, Node& spec,
                  Report& report) {
  Node* cluster = spec.Find("rayClusterSpec");
  if (cluster == nullptr) return;
  if (!driven) {
    Node* head = cluster->Find("headGroupSpec");
    if (head != nullptr) AddOverhead(job, 0, kHeadOverhead, profile, *head, report);
    return;
  }
  int index = 0;
  for (Node& group : ChildrenAt(*cluster, "workerGroupSpecs")) {
    AddOverhead(job, index++, kWorkerOverhead, profile, group, report);
  }
}

void AddRayMemory(v1::Container& head) {
  const auto raised = [](const std::string& amount) {
    const int64_t stated = ParseUnits(amount).value_or(Quantity()).value;
    return stated == 0 ? amount : FormatBytes(SaturatingAdd(stated, kHeadOverhead));
  };
  if (head.has_resources()) head.mutable_resources()->set_memory(raised(head.resources().memory()));
  if (head.has_limits()) head.mutable_limits()->set_memory(raised(head.limits().memory()));
}

std::vector<Node> GuessesWithoutRayNeeds(const Node& ray_job, bool driven) {
  const Node& containers =
      Below(ray_job, {"spec", "rayClusterSpec", "headGroupSpec", "template", "spec", "containers"});
  if (containers.empty() ||
      Below(containers.children().front(), {"readinessProbe", "httpGet", "path"}).text() !=
          kHeadHealth) {
    return {};
  }
  Node without = ray_job;
  Node& cluster = without.At("spec").At("rayClusterSpec");
  if (!driven) RemoveFromHead(cluster.At("headGroupSpec"));
  for (Node& group : ChildrenAt(cluster, "workerGroupSpecs")) {
    RemoveFromGroup(group, driven ? kWorkerOverhead : 0);
  }
  std::vector<Node> guesses = {without};
  if (guesses[0].At("spec").Erase("submitterPodTemplate")) guesses.push_back(std::move(without));
  return guesses;
}

}  // namespace jobglot::kuberay
