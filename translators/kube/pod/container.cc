#include "translators/kube/pod/container.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/codes.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/container_parts.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"
#include "translators/shell/container_call.h"

namespace jobglot::pod {
namespace {

using document::Cursor;
using document::Node;

// In the order of v1::Protocol.
constexpr std::array<absl::string_view, 3> kProtocols = {"TCP", "UDP", "SCTP"};

bool UsesReferences(const v1::Container& container) {
  return absl::c_any_of(container.command(), HasReferenceSyntax) ||
         absl::c_any_of(container.args(), HasReferenceSyntax) ||
         absl::c_any_of(container.env(),
                        [](auto& each) { return HasReferenceSyntax(each.value()); });
}

void ReadCommandLine(const Cursor& source, v1::Container& container) {
  for (std::string& word : source.TakeStrings("command", "command")) {
    container.add_command(std::move(word));
  }
  for (std::string& word : source.TakeStrings("args", "args")) container.add_args(std::move(word));
  container.set_expand_references(UsesReferences(container));
  shell::ReadBackCommandLine(container);
  if (!container.script().empty()) source.At("command").Take("script");
}

void ReadPorts(const Cursor& source, v1::Container& container) {
  for (const Cursor& each : source.Items("ports")) {
    v1::Port& port = *container.add_ports();
    const Cursor item = ForItem(each, "ports", container.ports_size());
    port.set_port(item.TakeInt32("containerPort", "port").value_or(0));
    port.set_name(TakeText(item, "name", "name"));
    port.set_protocol(static_cast<v1::Protocol>(TakeChoice(item, "protocol", kProtocols)));
  }
}

std::string ContainerName(const v1::TaskGroup& group, const v1::Container& container,
                          ContainerId id) {
  if (!container.name().empty()) return AsDnsLabel(container.name());
  std::string name = id.init ? "init" : "main";
  if (id.index > 0) absl::StrAppend(&name, "-", id.index + 1);
  const bool taken = HasNamed(group.containers(), name) || HasNamed(group.init_containers(), name);
  return taken ? absl::StrCat(name, "-", StableHash(name, 5)) : name;
}

template <typename Words>
Node WordsNode(const Words& words, const v1::Container& container, ContainerId id,
               absl::string_view field, Report& report) {
  Node list = Node::List();
  list.children().reserve(words.size());
  for (const std::string& word : words) {
    if (word.size() > kMaxArgumentBytes && UnescapeReferences(word).size() > kMaxArgumentBytes) {
      report.Add(Code::kLimitExceeded, id.Field(field),
                 "this becomes one argument, and is longer than the 128 KiB that Linux allows",
                 "put the text in config_maps or in the image, and run it from there");
    }
    const bool stays = container.expand_references() || !HasReferenceSyntax(word);
    list.Append(stays ? Node::String(word) : Node::String(EscapeReferences(word)));
  }
  return list;
}

Node PortsNode(const v1::Container& container, ContainerId id, Report& report) {
  Node list = Node::List();
  absl::flat_hash_set<std::string> names;
  for (int i = 0; i < container.ports_size(); ++i) {
    const v1::Port& port = container.ports(i);
    const std::string name = PortName(port);
    const std::string field = JoinPath(JoinPath(id.Field(), "ports", i), "name");
    ReportRenamed("port's name", port.name(), name, field, report);
    if (!name.empty() && !names.insert(name).second) {
      report.Add(Code::kConflict, field, absl::StrCat("two ports are called ", Quoted(port.name())),
                 "rename one");
    }
    Node& item = list.Append(Node::Map());
    AddText(item, "name", name);
    item.Add("containerPort", Node::Int(port.port()));
    if (port.protocol() != v1::PROTOCOL_UNSPECIFIED) {
      item.Add("protocol", ProtocolName(port.protocol()));
    }
  }
  return list;
}

// What Kubernetes' restricted level of Pod Security asks of every container.
Node RestrictedContext() {
  Node context = MapOf("allowPrivilegeEscalation", Node::Bool(false));
  context.At("capabilities").At("drop").Append(Node::String("ALL"));
  context.Add("runAsNonRoot", Node::Bool(true));
  context.At("seccompProfile").Add("type", "RuntimeDefault");
  context.set_on_one_line();
  return context;
}

}  // namespace

std::string PortName(const v1::Port& port) {
  const std::string& name = port.name();
  if (name.empty() || IsPortName(name)) return name;
  const std::string label = ToDnsLabel(name, 15);
  return IsPortName(label) ? label : absl::StrCat("port-", StableHash(name, 8));
}

absl::string_view ProtocolName(v1::Protocol protocol) {
  return kProtocols.at(std::max<int>(protocol, v1::PROTOCOL_TCP) - 1);
}

void ReadContainer(const Cursor& source, bool init, const Facts& facts, v1::Container& container,
                   SourceMap& origins) {
  container.set_name(TakeText(source, "name", "name"));
  container.set_image(TakeText(source, "image", "image"));
  container.set_pull_policy(static_cast<v1::PullPolicy>(
      TakeChoice(source, "imagePullPolicy", kPullPolicies, "pull_policy")));
  container.set_sidecar(init && TakeIf(source, "restartPolicy", Node::String("Always"), "sidecar"));
  container.set_working_directory(TakeText(source, "workingDir", "working_directory"));
  ReadEnv(source, facts, container);
  ReadCommandLine(source, container);
  ReadResources(source.Map("resources"), container);
  ReadMounts(source, container);
  ReadPorts(source, container);
  if (!init || container.sidecar()) ReadProbes(source, container);
  if (facts.keeps_defaults) KeepZeroValues(source.node());
  KeepNative(source, "Container", *container.mutable_native_configs(), origins);
}

Node WriteContainer(const v1::Job& job, ContainerId id, const Facts& facts, Report& report) {
  const v1::TaskGroup& group = job.groups(id.group);
  const v1::Container& container =
      id.init ? group.init_containers(id.index) : group.containers(id.index);
  constexpr size_t kUsualEntries = 8;
  Node out = Node::Map();
  out.children().reserve(kUsualEntries);
  out.Add("name", ContainerName(group, container, id));
  if (!container.name().empty()) {
    ReportRenamed("container's name", container.name(), out.TextAt("name"), id.Field("name"),
                  report);
  }
  if (absl::StripAsciiWhitespace(container.image()) != container.image()) {
    RefuseText("an image", container.image(), "remove the spaces", id.Field("image"), report);
  }
  AddText(out, "image", container.image());
  if (container.pull_policy() != v1::PULL_POLICY_UNSPECIFIED) {
    out.Add("imagePullPolicy", kPullPolicies.at(container.pull_policy() - 1));
  }
  if (container.sidecar()) out.Add("restartPolicy", "Always");
  AddFilled(out, "command",
            WordsNode(shell::CommandLineOf(container), container, id,
                      container.script().empty() ? "command" : "script", report));
  AddFilled(out, "args", WordsNode(container.args(), container, id, "args", report));
  if (IsReadFrom(job, kManager) || !ReportRelativeDirectory(container, id, report)) {
    AddText(out, "workingDir", container.working_directory());
  }
  WriteEnv(job, container, id, facts, out, report);
  AddFilled(out, "ports", PortsNode(container, id, report));
  AddFilled(out, "resources", WriteResources(group, container, id, report));
  AddFilled(out, "volumeMounts", WriteMounts(group, container, id, report));
  WriteProbes(container, id, out, report);
  if (HasSpelling(container, kUnprivilegedSpelling))
    out.Add("securityContext", RestrictedContext());
  if (!container.native_configs().empty())
    ApplyNative(container.native_configs(), id.Field(), "Container", out, report);
  return out;
}

}  // namespace jobglot::pod
