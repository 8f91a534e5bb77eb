#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kubernetes/runtime_pods.h"
#include "translators/backends/kubernetes/workloads.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/kube/pod/container.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/native.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

// Such as "udp-53". It tells ports apart, and names those that have no name.
std::string PortKey(absl::string_view protocol, absl::string_view number) {
  return absl::StrCat(protocol.empty() ? "tcp" : absl::AsciiStrToLower(protocol), "-", number);
}

std::string PortKey(const v1::Port& port) {
  return PortKey(pod::ProtocolName(port.protocol()), absl::StrCat(port.port()));
}

Node ServicePorts(const v1::Job& job) {
  std::vector<const v1::Port*> exposed;
  absl::flat_hash_set<std::string> keys;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId /*id*/) {
    for (const v1::Port& port : container.ports()) {
      if (port.expose() && keys.insert(PortKey(port)).second) exposed.push_back(&port);
    }
  });
  Node list = Node::List();
  for (const v1::Port* port : exposed) {
    std::string name = pod::PortName(*port);
    // Each of several ports needs a name of its own.
    if (exposed.size() > 1 && (name.empty() || !keys.insert(name).second)) name = PortKey(*port);
    Node& item = list.Append(Node::Map());
    pod::AddText(item, "name", name);
    item.Add("port", Node::Int(port->port()));
    if (port->protocol() > v1::PROTOCOL_TCP)
      item.Add("protocol", pod::ProtocolName(port->protocol()));
  }
  return list;
}

void ExposePortsOf(const Node& service, v1::Job& job) {
  absl::flat_hash_set<std::string> keys;
  for (const Node& port : Below(service, {"spec", "ports"}).children()) {
    keys.insert(PortKey(port.TextAt("protocol"), port.TextAt("port")));
  }
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId /*id*/) {
    for (v1::Port& port : *container.mutable_ports()) port.set_expose(keys.contains(PortKey(port)));
  });
}

// Whether the pods already carry the label that writing the Service would give them.
bool HasSelectedLabels(const v1::Job& job, const Layout& layout) {
  const Node selector = SelectorOf(job, layout);
  if (selector.Find(kInstanceLabel) == nullptr) return true;
  return job.groups(0).labels().count(std::string(kInstanceLabel)) > 0 ||
         (layout.workload == Workload::kDeployment &&
          pod::FindNative(job.native_configs(), {"spec", "selector"}) == nullptr);
}

}  // namespace

Node WriteService(const v1::Job& job, const Layout& layout) {
  Node service = pod::NewObject("v1", "Service", layout.name, job);
  Node& spec = service.Add("spec", Node::Map());
  if (layout.gang) {
    spec.Add("clusterIP", "None");
    spec.Add("publishNotReadyAddresses", Node::Bool(true));
  }
  spec.Add("selector", SelectorOf(job, layout));
  pod::AddFilled(spec, "ports", ServicePorts(job));
  return service;
}

bool ReadBackService(const Node& service, v1::Job& job) {
  const pod::Strings spellings = job.spellings();
  EraseIf(*job.mutable_spellings(), [](const auto& each) { return each == kOwnService; });
  ExposePortsOf(service, job);
  std::optional<v1::Job> named;
  if (TakesPodsVariable(job)) AddPodsVariable(named.emplace(job));
  const Layout layout = LayoutOf(named ? *named : job);
  if (layout.has_service && HasSelectedLabels(job, layout) && WriteService(job, layout) == service)
    return true;
  *job.mutable_spellings() = spellings;
  ExposePortsOf(Node(), job);
  return false;
}

}  // namespace jobglot::kubernetes
