#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/command_line.h"
#include "translators/core/references.h"
#include "translators/document/edit.h"
#include "translators/document/merge.h"
#include "translators/kube/pod/container.h"
#include "translators/kube/pod/container_parts.h"
#include "translators/kube/pod/fields.h"

namespace jobglot::pod {
namespace {

using document::Below;
using document::Cursor;
using document::Node;

struct ProbeKind {
  absl::string_view name;
  absl::string_view key;
  absl::string_view field;
  bool (v1::Container::*is_set)() const;
  const v1::Probe& (v1::Container::*get)() const;
  v1::Probe* (v1::Container::*set)();
};

constexpr auto kProbeKinds = std::to_array<ProbeKind>({
    {"startup", "startupProbe", "startup_probe", &v1::Container::has_startup_probe,
     &v1::Container::startup_probe, &v1::Container::mutable_startup_probe},
    {"liveness", "livenessProbe", "liveness_probe", &v1::Container::has_liveness_probe,
     &v1::Container::liveness_probe, &v1::Container::mutable_liveness_probe},
});

constexpr auto kProbeNumbers = std::to_array<absl::string_view>(
    {"initialDelaySeconds", "periodSeconds", "timeoutSeconds", "failureThreshold"});

// A probe's check has one plain form and one other: a port's name for its number, and a command
// whose "$(" is not escaped. Apart from that, a path may lack its first slash.
struct ProbeForm {
  bool other = false;
  bool relative_path = false;
};

std::string OtherFormSpelling(const ProbeKind& kind, const v1::Probe& probe) {
  return absl::StrCat("kubernetes:", kind.name, probe.port() == 0 ? "-unescaped" : "-port-name");
}

std::string RelativePathSpelling(const ProbeKind& kind) {
  return absl::StrCat("kubernetes:", kind.name, "-relative-path");
}

// In a probe's command, the kubelet replaces $(NAME) by the variable's `value` as it is written.
class ProbeExpander {
 public:
  explicit ProbeExpander(const v1::Container& container) {
    for (const v1::EnvVar& each : container.env()) values_[each.name()] = each.value();
  }

  // Stops once the result is too long for an argument.
  std::string Expand(absl::string_view word) const {
    std::string text;
    for (const TextPiece& piece : SplitReferences(word)) {
      if (text.size() > kMaxArgumentBytes) break;
      if (!piece.is_reference) {
        text += piece.text;
      } else if (const auto found = values_.find(piece.text); found != values_.end()) {
        absl::StrAppend(&text, found->second);
      } else {
        absl::StrAppend(&text, "$(", piece.text, ")");
      }
    }
    return text;
  }

 private:
  absl::flat_hash_map<absl::string_view, absl::string_view> values_;
};

bool ReadProbeCommand(const Node& exec, const v1::Container& container, v1::Probe& probe) {
  const ProbeExpander expander(container);
  size_t bytes = 0;
  for (const Node& word : Below(exec, {"command"}).children()) {
    const std::string& text = *probe.add_command() = expander.Expand(word.text());
    bytes += text.size();
    if (bytes > kMaxArgumentBytes || absl::StrContains(text, '\0')) return false;
  }
  return !probe.command().empty();
}

bool ReadProbePort(const Node& action, const v1::Container& container, v1::Probe& probe) {
  const Node& port = Below(action, {"port"});
  int64_t number = port.kind() == Node::Kind::kInt ? port.as_int() : 0;
  if (port.is_string() && !port.text().empty()) {
    const auto named = absl::c_find_if(
        container.ports(), [&](const v1::Port& each) { return each.name() == port.text(); });
    if (named != container.ports().end()) number = named->port();
  }
  if (number < 1 || !std::in_range<uint16_t>(number)) return false;
  probe.set_port(static_cast<int32_t>(number));
  return action.TextAt("host").empty();
}

bool ReadProbeRequest(const Node& request, v1::Probe& probe) {
  const absl::string_view path = request.TextAt("path");
  const absl::string_view scheme = request.TextAt("scheme");
  probe.set_http_path(absl::StrCat(absl::StartsWith(path, "/") ? "" : "/", path));
  return (scheme.empty() || scheme == "HTTP") && Below(request, {"httpHeaders"}).empty() &&
         absl::c_all_of(path, absl::ascii_isgraph);
}

// For the API server, a zero is no value.
bool ReadProbeNumbers(const Node& stated, v1::Probe& probe) {
  std::array<int32_t, kProbeNumbers.size()> numbers{};
  for (size_t i = 0; i < numbers.size(); ++i) {
    const Node& number = Below(stated, {kProbeNumbers.at(i)});
    if (number.is_null()) continue;
    if (number.kind() != Node::Kind::kInt || number.as_int() < 0 ||
        !std::in_range<int32_t>(number.as_int())) {
      return false;
    }
    numbers.at(i) = static_cast<int32_t>(number.as_int());
  }
  const auto [delay, period, timeout, failures] = numbers;
  if (delay > 0) probe.mutable_delay()->set_seconds(delay);
  if (period > 0) probe.mutable_period()->set_seconds(period);
  if (timeout > 0) probe.mutable_timeout()->set_seconds(timeout);
  if (failures > 0) probe.set_failures(failures);
  return true;
}

// Nothing for a check that the model lacks: gRPC, HTTPS, headers or another host.
std::optional<v1::Probe> ProbeOf(const Node& stated, const v1::Container& container) {
  v1::Probe probe;
  bool known = false;
  if (const Node& exec = Below(stated, {"exec"}); exec.is_map()) {
    known = ReadProbeCommand(exec, container, probe);
  } else if (const Node& request = Below(stated, {"httpGet"}); request.is_map()) {
    known = ReadProbePort(request, container, probe) && ReadProbeRequest(request, probe);
  } else {
    known = ReadProbePort(Below(stated, {"tcpSocket"}), container, probe);
  }
  return known && ReadProbeNumbers(stated, probe) ? std::optional(probe) : std::nullopt;
}

Node ProbeCommandNode(const v1::Probe& probe, const v1::Container& container, bool unescaped) {
  const ProbeExpander expander(container);
  Node words = Node::List();
  for (const std::string& word : probe.command()) {
    const bool as_it_is = unescaped && expander.Expand(word) == word;
    words.Append(Node::String(as_it_is ? word : EscapeReferences(word)));
  }
  return MapOf("command", std::move(words));
}

Node ProbePortNode(const v1::Probe& probe, const v1::Container& container, bool by_name) {
  const auto named = absl::c_find_if(container.ports(), [&](const v1::Port& each) {
    return by_name && each.port() == probe.port() && !each.name().empty();
  });
  return named == container.ports().end() ? Node::Int(probe.port())
                                          : Node::String(PortName(*named));
}

Node ProbeNode(const v1::Probe& probe, const v1::Container& container, ProbeForm form) {
  Node out = Node::Map();
  if (!probe.command().empty()) {
    out.Add("exec", ProbeCommandNode(probe, container, form.other));
  } else {
    Node& action = out.Add(probe.http_path().empty() ? "tcpSocket" : "httpGet", Node::Map());
    absl::string_view path = probe.http_path();
    if (form.relative_path && path.size() > 1 && path[1] != '/') path.remove_prefix(1);
    AddText(action, "path", path);
    action.Add("port", ProbePortNode(probe, container, form.other));
  }
  const std::array<int64_t, kProbeNumbers.size()> numbers = {
      probe.delay().seconds(), probe.period().seconds(), probe.timeout().seconds(),
      probe.failures()};
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (numbers.at(i) > 0) out.Add(kProbeNumbers.at(i), Node::Int(numbers.at(i)));
  }
  return out;
}

// The probe as the writer spells it, where the API server stores the same for both.
Node WithoutProbeDefaults(Node stated) {
  document::DropNulls(stated);
  std::erase_if(stated.children(), [](const Node& entry) {
    return entry.key() == "successThreshold"
               ? entry == Node::Int(1)
               : entry == Node::Int(0) && absl::c_linear_search(kProbeNumbers, entry.key());
  });
  if (Node* request = stated.Find("httpGet")) {
    request->Erase("scheme");
    if (request->TextAt("path").empty()) request->Set("path", Node::String("/"));
  }
  return stated;
}

void ReadProbe(const Cursor& stated, const ProbeKind& kind, v1::Container& container) {
  std::optional<v1::Probe> probe = ProbeOf(stated.node(), container);
  if (!probe) return;
  const Node plain = WithoutProbeDefaults(stated.node());
  const bool relative_path = probe->http_path() != Below(plain, {"httpGet"}).TextAt("path");
  for (const bool other : {false, true}) {
    if (ProbeNode(*probe, container, {other, relative_path}) != plain) continue;
    if (other) container.add_spellings(OtherFormSpelling(kind, *probe));
    if (relative_path) container.add_spellings(RelativePathSpelling(kind));
    *(container.*kind.set)() = *std::move(probe);
    return stated.Take(kind.field);
  }
}

}  // namespace

void ReadProbes(const Cursor& source, v1::Container& container) {
  for (const ProbeKind& kind : kProbeKinds) {
    if (const Cursor stated = source.Map(kind.key)) ReadProbe(stated, kind, container);
  }
}

void WriteProbes(const v1::Container& container, ContainerId id, Node& out, Report& report) {
  for (const ProbeKind& kind : kProbeKinds) {
    if (!(container.*kind.is_set)()) continue;
    if (id.init && !container.sidecar()) {
      report.Add(Code::kFieldDropped, id.Field(kind.field),
                 "Kubernetes probes no init container but a sidecar",
                 "let the program exit when it is unhealthy");
      continue;
    }
    const v1::Probe& probe = (container.*kind.get)();
    out.Add(kind.key, ProbeNode(probe, container,
                                {HasSpelling(container, OtherFormSpelling(kind, probe)),
                                 HasSpelling(container, RelativePathSpelling(kind))}));
  }
}

void MoveProbesToFields(Node& fragment, v1::Container& container) {
  for (const ProbeKind& kind : kProbeKinds) {
    const Node* stated = fragment.Find(kind.key);
    if (stated == nullptr || (container.*kind.is_set)()) continue;
    std::optional<v1::Probe> probe = ProbeOf(*stated, container);
    if (!probe) continue;
    *(container.*kind.set)() = *std::move(probe);
    // The model has no grace period for a probe, so that stays.
    EraseChildren(fragment, kind.key, [](const Node& entry) {
      return entry.key() != "terminationGracePeriodSeconds" || entry.is_null();
    });
  }
}

}  // namespace jobglot::pod
