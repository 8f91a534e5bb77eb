#include "translators/kube/site_defaults/containers.h"

#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/job_fields.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/site_defaults/co_pilot.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;

std::string InContainer(absl::string_view what, const Node& container) {
  return absl::StrCat(what, " to the container ", Quoted(container.TextAt("name")));
}

// Later items win, so defaults go first. That also leaves a generated environment at the end,
// where a reader looks for it.
void Prepend(Nodes items, absl::string_view key, Node& container) {
  if (items.empty()) return;
  Node& list = container.At(key);
  for (Node& own : list.children()) items.push_back(std::move(own));
  container.Set(key, Node::List()).children() = std::move(items);
}

// A variable would override the one that the container takes from a config map.
void DropSuppliedBy(const Node& source, const v1::Job& job, TextMap& wanted) {
  const v1::ConfigMap* map = FindConfigMap(job, Below(source, {"configMapRef"}).TextAt("name"));
  if (map == nullptr) return;
  std::erase_if(wanted, [&](const auto& variable) {
    absl::string_view key = variable.first;
    return absl::ConsumePrefix(&key, source.TextAt("prefix")) &&
           map->data().count(std::string(key)) > 0;
  });
}

void AddVariables(const Section& section, const v1::Job& job, Node& container, const Notes& notes) {
  if (section.env.empty()) return;
  TextMap wanted = section.env;
  for (const Node& own : ChildrenAt(container, "env"))
    wanted.erase(std::string(own.TextAt("name")));
  for (const Node& source : ChildrenAt(container, "envFrom")) DropSuppliedBy(source, job, wanted);
  if (wanted.empty()) return;
  Nodes items;
  std::string names;
  for (const auto& [name, value] : wanted) {
    items.emplace_back(pod::MapOf("name", name)).Add("value", value);
    absl::StrAppend(&names, names.empty() ? "" : ", ", Quoted(name));
  }
  Prepend(std::move(items), "env", container);
  notes.Added("default-env-vars", InContainer(names, container));
}

void AddSources(const Section& section, Node& container, const Notes& notes) {
  Nodes items;
  for (const Node& source : section.env_from) {
    const Node& reference = source.children().front();
    const auto same = [&](const Node& own) {
      const Node* other = own.Find(reference.key());
      return other != nullptr && other->TextAt("name") == reference.TextAt("name") &&
             own.TextAt("prefix").empty();
    };
    if (absl::c_any_of(ChildrenAt(container, "envFrom"), same) || absl::c_any_of(items, same)) {
      continue;
    }
    items.push_back(source);
    notes.Added(
        reference.key() == "secretRef" ? "default-env-from-secrets" : "default-env-from-configmaps",
        InContainer(Quoted(reference.TextAt("name")), container));
  }
  Prepend(std::move(items), "envFrom", container);
}

void FillAmount(absl::string_view resource, absl::string_view key, const std::string& fallback,
                Node& container, const Notes& notes) {
  const Node* request = NodeAt(container, {"resources", "requests", resource});
  const Node* limit = NodeAt(container, {"resources", "limits", resource});
  if (request != nullptr && limit != nullptr) return;
  const Node* stated = request == nullptr ? limit : request;
  const std::string amount = stated == nullptr ? fallback : stated->CanonicalText();
  if (amount.empty()) return;
  const bool needs_request = request == nullptr;
  const bool needs_limit = limit == nullptr;
  Node& resources = container.At("resources");
  if (needs_request) resources.At("requests").Set(resource, Node::String(amount));
  if (needs_limit) resources.At("limits").Set(resource, Node::String(amount));
  notes.Added(key, InContainer(absl::StrCat("a ", needs_request ? "request" : "",
                                            needs_request && needs_limit ? " and " : "",
                                            needs_limit ? "limit" : "", " of ", amount),
                               container));
}

void FillAmounts(const Section& section, const std::string& memory, Node& spec, Node& container,
                 const Notes& notes) {
  // Amounts for the whole pod bound its containers', which a default could pass.
  if (!ChildrenAt(spec, "resources").empty()) return;
  if (section.flyte_defaults || !section.cpu.empty())
    FillAmount("cpu", "default-cpus", section.cpu, container, notes);
  if (section.flyte_defaults || !section.memory.empty())
    FillAmount("memory", "default-memory", memory, container, notes);
}

// A container's setting beats the pod's, so none is added that the job has made for its pod.
void FillSecurityContext(const Section& section, Node& spec, Node& container, const Notes& notes) {
  if (section.security_context.empty() || !ChildrenAt(container, "securityContext").empty()) return;
  Node context = section.security_context;
  const Node* own = NodeAt(spec, {"securityContext"});
  if (own != nullptr && !(*own == section.pod_security_context)) {
    for (const Node& setting : own->children()) context.Erase(setting.key());
    if (own->TextAt("runAsUser") == "0") context.Erase("runAsNonRoot");
  }
  if (context.empty()) return;
  container.Set("securityContext", std::move(context));
  notes.Added("default-security-context", InContainer("a securityContext", container));
}

}  // namespace

void ApplyToContainers(const Section& section, const v1::Job& job, const v1::TaskGroup* group,
                       Node& spec, const Notes& notes) {
  for (Node& container : ChildrenAt(spec, "initContainers")) {
    if (IsCoPilot(section.co_pilot, container)) continue;
    AddVariables(section, job, container, notes);
    AddSources(section, container, notes);
    FillAmounts(section, section.memory, spec, container, notes);
  }
  for (Node& container : ChildrenAt(spec, "containers")) {
    AddVariables(section, job, container, notes);
    AddSources(section, container, notes);
  }
  Node& primary = ChildrenAt(spec, "containers").front();
  // A limit of zero is none. Stated, it also keeps the default off if the profile is applied again.
  const bool uncapped = group != nullptr && !section.memory.empty() &&
                        group->containers(0).resources().whole_node_memory();
  FillAmounts(section, uncapped ? "0" : section.memory, spec, primary, notes);
  FillSecurityContext(section, spec, primary, notes);
}

}  // namespace jobglot::site_defaults
