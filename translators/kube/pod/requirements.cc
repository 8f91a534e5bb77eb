#include "translators/kube/pod/requirements.h"

#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "translators/core/row_index.h"

namespace jobglot::pod {
namespace {

using document::Node;

// The entry `holder` names an object: in its own entry `name`, or itself if that is empty.
struct ObjectReference {
  absl::string_view holder;
  absl::string_view name;
  v1::RequirementKind kind;
};

constexpr auto kObjectReferences = std::to_array<ObjectReference>({
    {"secretKeyRef", "name", v1::REQUIREMENT_KIND_SECRET},
    {"secretRef", "name", v1::REQUIREMENT_KIND_SECRET},
    {"secret", "secretName", v1::REQUIREMENT_KIND_SECRET},
    {"secret", "name", v1::REQUIREMENT_KIND_SECRET},
    {"nodePublishSecretRef", "name", v1::REQUIREMENT_KIND_SECRET},
    {"azureFile", "secretName", v1::REQUIREMENT_KIND_SECRET},
    {"imagePullSecrets", "name", v1::REQUIREMENT_KIND_SECRET},
    {"configMapKeyRef", "name", v1::REQUIREMENT_KIND_CONFIG_MAP},
    {"configMapRef", "name", v1::REQUIREMENT_KIND_CONFIG_MAP},
    {"configMap", "name", v1::REQUIREMENT_KIND_CONFIG_MAP},
    {"persistentVolumeClaim", "claimName", v1::REQUIREMENT_KIND_CLAIM},
    {"serviceAccountName", "", v1::REQUIREMENT_KIND_SERVICE_ACCOUNT},
    {"serviceAccount", "", v1::REQUIREMENT_KIND_SERVICE_ACCOUNT},
    {"priorityClassName", "", v1::REQUIREMENT_KIND_PRIORITY_CLASS},
    {"runtimeClassName", "", v1::REQUIREMENT_KIND_RUNTIME_CLASS},
    {"schedulerName", "", v1::REQUIREMENT_KIND_SCHEDULER},
    {"resourceClaims", "resourceClaimName", v1::REQUIREMENT_KIND_DEVICE_CLAIM},
    {"resourceClaims", "resourceClaimTemplateName", v1::REQUIREMENT_KIND_DEVICE_CLAIM_TEMPLATE},
});

constexpr auto kProvidingKinds = std::to_array<std::pair<absl::string_view, v1::RequirementKind>>({
    {"Secret", v1::REQUIREMENT_KIND_SECRET},
    {"ConfigMap", v1::REQUIREMENT_KIND_CONFIG_MAP},
    {"PersistentVolumeClaim", v1::REQUIREMENT_KIND_CLAIM},
    {"ServiceAccount", v1::REQUIREMENT_KIND_SERVICE_ACCOUNT},
    {"PriorityClass", v1::REQUIREMENT_KIND_PRIORITY_CLASS},
    {"RuntimeClass", v1::REQUIREMENT_KIND_RUNTIME_CLASS},
    {"ResourceClaim", v1::REQUIREMENT_KIND_DEVICE_CLAIM},
    {"ResourceClaimTemplate", v1::REQUIREMENT_KIND_DEVICE_CLAIM_TEMPLATE},
});

constexpr auto kAlwaysThere = std::to_array<std::pair<v1::RequirementKind, absl::string_view>>({
    {v1::REQUIREMENT_KIND_SERVICE_ACCOUNT, "default"},
    {v1::REQUIREMENT_KIND_SCHEDULER, "default-scheduler"},
    {v1::REQUIREMENT_KIND_PRIORITY_CLASS, "system-cluster-critical"},
    {v1::REQUIREMENT_KIND_PRIORITY_CLASS, "system-node-critical"},
});

void NoteReference(const ObjectReference& reference, const Node& holder, Report& report) {
  const absl::string_view name =
      reference.name.empty() ? holder.text() : holder.TextAt(reference.name);
  const bool always_exists = absl::c_linear_search(kAlwaysThere, std::pair(reference.kind, name));
  if (!name.empty() && !always_exists && !Below(holder, {"optional"}).as_bool())
    report.Require(reference.kind, name, holder.TextAt("key"));
}

void NoteReferencesBelow(const Node& node, Report& report) {
  static constexpr RowIndex kByHolder(kObjectReferences, &ObjectReference::holder);
  for (const Node& child : node.children()) {
    kByHolder.ForEach(child.key(), [&](const ObjectReference& reference) {
      for (const Node& holder :
           child.is_list() ? absl::MakeConstSpan(child.children()) : absl::MakeConstSpan(&child, 1))
        NoteReference(reference, holder, report);
    });
    if (!child.empty() && absl::string_view(child.key()) != "metadata")
      NoteReferencesBelow(child, report);
  }
}

}  // namespace

void NoteProvided(const Node& object, absl::string_view job_namespace, Report& report) {
  const Node& metadata = Below(object, {"metadata"});
  const absl::string_view own = metadata.TextAt("namespace");
  if (!own.empty() && own != (job_namespace.empty() ? "default" : job_namespace)) return;
  for (const auto& [kind, requirement] : kProvidingKinds) {
    if (object.TextAt("kind") == kind) report.Provide(requirement, metadata.TextAt("name"));
  }
}

void NoteRequirements(const Node& object, Report& report) {
  const absl::string_view version = object.TextAt("apiVersion");
  const absl::string_view group = version.substr(0, version.find('/'));
  // Kubernetes' own groups have no domain, or its own.
  if (absl::StrContains(group, '.') && !absl::EndsWith(group, ".k8s.io"))
    report.Require(v1::REQUIREMENT_KIND_OPERATOR, group);
  if (Below(object, {"metadata", "labels"}).Find("kueue.x-k8s.io/queue-name") != nullptr)
    report.Require(v1::REQUIREMENT_KIND_OPERATOR, "kueue.x-k8s.io");
  NoteReferencesBelow(Below(object, {"spec"}), report);
}

}  // namespace jobglot::pod
