#include "translators/kube/kueue/objects.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/limits.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/manifest.h"

namespace jobglot::kueue {
namespace {

using document::Cursor;

constexpr absl::string_view kApiGroup = "kueue.x-k8s.io/";

// Empty if there is none.
std::string TakeOneOf(const Cursor& parent, absl::string_view key,
                      absl::Span<const absl::string_view> names) {
  const int position = pod::TakeChoice(parent, key, names);
  return position == 0 ? "" : std::string(names[position - 1]);
}

std::string TakeEffect(const Cursor& parent) {
  return TakeOneOf(parent, "effect", {"NoSchedule", "PreferNoSchedule", "NoExecute"});
}

bool TakeStopped(const Cursor& spec) {
  return pod::TakeChoice(spec, "stopPolicy", {"None", "Hold", "HoldAndDrain"}) > 1;
}

Labels TakeLabels(const Cursor& parent, absl::string_view key) {
  const auto entries = parent.TakeStringMap(key);
  return {entries.begin(), entries.end()};
}

// The items of the list at `key`. One that is no mapping is reported and left out.
std::vector<Cursor> MapsAt(const Cursor& parent, absl::string_view key) {
  std::vector<Cursor> items = parent.Items(key);
  std::erase_if(items, [](const Cursor& item) { return !item.Expect(document::Node::Kind::kMap); });
  return items;
}

// Kueue gains fields with each release, so an unknown key is reported only if it is close to one of
// those that are read.
void ReportMisspelt(const Cursor& map, absl::Span<const absl::string_view> read) {
  if (!map) return;
  for (const document::Node& entry : map.node().children()) {
    if (absl::c_linear_search(read, entry.key())) continue;
    const absl::string_view nearest = Nearest(entry.key(), read);
    if (nearest.empty()) continue;
    map.At(entry.key())
        .Add(Code::kSettingIgnored, absl::StrCat("the field ", Quoted(entry.key()), " is not read"),
             absl::StrCat("did you mean ", Quoted(nearest), "?"));
  }
}

using NameSet = absl::flat_hash_set<std::string>;

constexpr size_t kMaxResourceGroups = 16;

std::optional<int64_t> TakeAmount(const Cursor& item, absl::string_view key,
                                  absl::string_view resource) {
  const std::optional<std::string> text = item.TakeScalar(key);
  if (!text) return std::nullopt;
  const absl::StatusOr<int64_t> amount = ParseAmount(resource, *text);
  if (amount.ok()) return *amount;
  item.At(key).Add(Code::kInvalidValue, std::string(amount.status().message()),
                   "give an amount such as 8, 500m or 16Gi");
  return std::nullopt;
}

void CheckUnique(const std::string& name, const Cursor& place, NameSet& seen) {
  if (name.empty() || seen.insert(name).second) return;
  place.Add(Code::kConflict, absl::StrCat(Quoted(name), " is listed twice"), "remove one");
}

FlavorQuotas ReadFlavorQuotas(const Cursor& entry, const NameSet& covered) {
  const int errors = entry.report().error_count();
  FlavorQuotas flavor{.name = pod::TakeRequired(entry, "name")};
  NameSet seen;
  for (const Cursor& item : MapsAt(entry, "resources")) {
    ReportMisspelt(item, {"name", "nominalQuota", "borrowingLimit", "lendingLimit"});
    const std::string name = pod::TakeRequired(item, "name");
    CheckUnique(name, item.At("name"), seen);
    if (!item.At("nominalQuota")) pod::TakeRequired(item, "nominalQuota");
    flavor.quotas[name] = {TakeAmount(item, "nominalQuota", name).value_or(0),
                           TakeAmount(item, "borrowingLimit", name),
                           TakeAmount(item, "lendingLimit", name)};
  }
  if (seen != covered && entry.report().error_count() == errors) {
    entry.At("resources")
        .Add(Code::kInvalidValue, "the flavor's resources are not those that its group covers",
             "give a quota for each of coveredResources, and for no other");
  }
  return flavor;
}

std::vector<ResourceGroup> ReadResourceGroups(const Cursor& spec) {
  std::vector<ResourceGroup> groups;
  NameSet resources;
  NameSet flavors;
  for (const Cursor& item : MapsAt(spec, "resourceGroups")) {
    ResourceGroup group{.covered = item.TakeStrings("coveredResources")};
    for (const std::string& name : group.covered) {
      CheckUnique(name, item.At("coveredResources"), resources);
    }
    const NameSet covered(group.covered.begin(), group.covered.end());
    for (const Cursor& entry : MapsAt(item, "flavors")) {
      group.flavors.push_back(ReadFlavorQuotas(entry, covered));
      CheckUnique(group.flavors.back().name, entry.At("name"), flavors);
    }
    if (group.flavors.empty()) {
      item.At("flavors").Add(Code::kMissingField, "the resource group has no flavor", "add one");
    }
    groups.push_back(std::move(group));
  }
  if (groups.size() > kMaxResourceGroups) {
    spec.At("resourceGroups")
        .Add(Code::kLimitExceeded, "Kueue takes at most 16 resource groups", "merge some");
  }
  return groups;
}

ResourceFlavor ReadFlavor(const Cursor& spec) {
  ReportMisspelt(spec, {"nodeLabels", "nodeTaints", "tolerations", "topologyName"});
  ResourceFlavor flavor{.node_labels = TakeLabels(spec, "nodeLabels"),
                        .topology = pod::TakeText(spec, "topologyName")};
  for (const Cursor& item : MapsAt(spec, "nodeTaints")) {
    flavor.taints.push_back(
        {pod::TakeRequired(item, "key"), pod::TakeText(item, "value"), TakeEffect(item)});
    if (!item.At("effect")) pod::TakeRequired(item, "effect");
  }
  for (const Cursor& item : MapsAt(spec, "tolerations")) {
    const std::string operation = TakeOneOf(item, "operator", {"Equal", "Exists", "Lt", "Gt"});
    flavor.tolerations.push_back({pod::TakeText(item, "key"), operation == "Equal" ? "" : operation,
                                  pod::TakeText(item, "value"), TakeEffect(item),
                                  item.TakeInt("tolerationSeconds")});
  }
  return flavor;
}

std::optional<std::vector<Requirement>> ReadLabelSelector(const Cursor& selector) {
  if (!selector) return std::nullopt;
  selector.RefuseUnknown({"matchLabels", "matchExpressions"});
  std::vector<Requirement> requirements;
  for (const auto& [key, value] : TakeLabels(selector, "matchLabels")) {
    requirements.push_back({key, "In", {value}});
  }
  for (const Cursor& item : MapsAt(selector, "matchExpressions")) {
    requirements.push_back({pod::TakeRequired(item, "key"),
                            TakeOneOf(item, "operator", {"In", "NotIn", "Exists", "DoesNotExist"}),
                            item.TakeStrings("values")});
    if (!item.At("operator")) pod::TakeRequired(item, "operator");
  }
  return requirements;
}

// `key` and `other` are two API versions' names for one field.
QuotaHolder ReadHolder(const Cursor& spec, absl::string_view key, absl::string_view other) {
  if (const Cursor misplaced = spec.At(other)) {
    misplaced.Add(Code::kUnknownField, absl::StrCat("this API version has no field ", other),
                  absl::StrCat("call it ", key));
  }
  return {pod::TakeText(spec, key), ReadResourceGroups(spec)};
}

ClusterQueue ReadClusterQueue(const Cursor& spec, absl::string_view version) {
  ReportMisspelt(spec,
                 {"resourceGroups", "namespaceSelector", "stopPolicy", "cohort", "cohortName"});
  return {version == "v1beta1" ? ReadHolder(spec, "cohort", "cohortName")
                               : ReadHolder(spec, "cohortName", "cohort"),
          ReadLabelSelector(spec.Map("namespaceSelector")), TakeStopped(spec)};
}

QuotaHolder ReadCohort(const Cursor& spec, absl::string_view version) {
  ReportMisspelt(spec, {"resourceGroups", "parent", "parentName"});
  return version == "v1alpha1" ? ReadHolder(spec, "parent", "parentName")
                               : ReadHolder(spec, "parentName", "parent");
}

LocalQueue ReadLocalQueue(const Cursor& spec) {
  ReportMisspelt(spec, {"clusterQueue", "stopPolicy"});
  return {pod::TakeRequired(spec, "clusterQueue"), TakeStopped(spec)};
}

// Whether the object is one to read. Reports it if not.
bool CheckType(const Cursor& object, absl::string_view kind, absl::string_view& version) {
  if (version == "v1" && kind == "Namespace") return true;
  const bool known = kind == "LocalQueue" || kind == "ClusterQueue" || kind == "ResourceFlavor" ||
                     kind == "Cohort";
  if (!known || !absl::ConsumePrefix(&version, kApiGroup)) {
    object.At("kind").Add(
        Code::kSettingIgnored,
        absl::StrCat("the kind ", Quoted(kind), " of ", Quoted(version), " is not read"),
        "keep only LocalQueues, ClusterQueues, ResourceFlavors, Cohorts and Namespaces here");
    return false;
  }
  if (version == "v1beta1" || version == "v1beta2") return true;
  if (version == "v1alpha1" && kind == "Cohort") return true;
  object.At("apiVersion")
      .Add(Code::kUnsupported, absl::StrCat("Kueue's version ", Quoted(version), " is not known"),
           "ask kubectl for v1beta2, as in `kubectl get clusterqueues.v1beta2.kueue.x-k8s.io`");
  return false;
}

void ReadObject(const Cursor& object, Objects& objects) {
  const absl::string_view kind = object.node().TextAt("kind");
  absl::string_view version = object.node().TextAt("apiVersion");
  const bool is_runtime = IsTrainingRuntime(version, kind);
  if (!is_runtime && !CheckType(object, kind, version)) return;
  const Cursor metadata = object.Map("metadata");
  const Cursor spec = object.Map("spec");
  const std::string name = pod::TakeRequired(metadata, "name");
  const Place place = metadata.At("name").place();
  if (is_runtime) {
    objects.runtimes.push_back(
        {RuntimeKey(kind, pod::TakeText(metadata, "namespace"), name), place, object.node()});
  } else if (kind == "LocalQueue") {
    const std::string space = pod::TakeText(metadata, "namespace");
    if (!space.empty() && !IsDnsLabel(space)) {
      metadata.At("namespace")
          .Add(Code::kInvalidValue, absl::StrCat(Quoted(space), " cannot be a namespace"),
               "use lower-case letters, digits and hyphens");
    }
    objects.local_queues.push_back({absl::StrCat(space.empty() ? kDefaultName : space, "/", name),
                                    place, ReadLocalQueue(spec)});
  } else if (kind == "ClusterQueue") {
    objects.cluster_queues.push_back({name, place, ReadClusterQueue(spec, version)});
  } else if (kind == "ResourceFlavor") {
    objects.flavors.push_back({name, place, ReadFlavor(spec)});
  } else if (kind == "Cohort") {
    objects.cohorts.push_back({name, place, ReadCohort(spec, version)});
  } else {
    Labels labels = TakeLabels(metadata, "labels");
    labels[std::string(kNamespaceNameLabel)] = name;
    objects.namespaces.push_back({name, place, std::move(labels)});
  }
}

}  // namespace

bool HoldsObjects(const Sample& sample) {
  const auto mentions = [&](absl::string_view word) {
    return absl::StrContains(sample.text, word);
  };
  if (sample.objects.empty()) return mentions("apiVersion") && mentions("List");
  // The items of the API's own lists need not state their type.
  if (sample.objects.front().kind.empty() &&
      absl::c_linear_search(sample.objects.front().keys, "metadata")) {
    return mentions("NamespaceList") || mentions(kApiGroup);
  }
  return absl::c_any_of(sample.objects, [](const Sample::Object& object) {
    return absl::StartsWith(object.api_version, kApiGroup) ||
           IsTrainingRuntime(object.api_version, object.kind) ||
           (object.api_version == "v1" && object.kind == "Namespace");
  });
}

std::shared_ptr<const Objects> ReadObjects(absl::string_view text, const Limits& limits,
                                           Report& report) {
  Report unpacking;
  auto found = pod::ReadObjects(text, {.limits = limits}, unpacking);
  // The notes are about what the API server added, which is expected here.
  for (v1::Diagnostic& diagnostic : unpacking.Release()) {
    if (diagnostic.severity() != v1::SEVERITY_INFO) report.Adopt(std::move(diagnostic));
  }
  auto objects = std::make_shared<Objects>();
  if (!found.ok()) return objects;
  for (pod::Object& object : *found) ReadObject(Cursor(object.node, object.path, report), *objects);
  return objects;
}

absl::StatusOr<int64_t> ParseAmount(absl::string_view resource, absl::string_view text) {
  JOBGLOT_ASSIGN_OR_RETURN(const Quantity units, ParseUnits(text));
  if (resource != "cpu") return units.value;
  // Sites write a huge quota to mean no limit, and its thousandths may not fit.
  return ParseMillis(text).value_or(Quantity{kUnlimited}).value;
}

std::string FormatAmount(absl::string_view resource, int64_t amount) {
  if (resource == "cpu") return FormatMillis(amount);
  const bool bytes = resource == "memory" || resource == "ephemeral-storage" ||
                     absl::StartsWith(resource, "hugepages-");
  return bytes ? FormatBytes(amount) : absl::StrCat(amount);
}

std::string RuntimeKey(absl::string_view kind, absl::string_view name_space,
                       absl::string_view name) {
  if (kind != "TrainingRuntime") return absl::StrCat(kind, "/", name);
  return absl::StrCat(kind, "/", name_space.empty() ? kDefaultName : name_space, "/", name);
}

bool IsTrainingRuntime(absl::string_view api_version, absl::string_view kind) {
  return absl::StartsWith(api_version, "trainer.kubeflow.org/") &&
         (kind == "TrainingRuntime" || kind == "ClusterTrainingRuntime");
}

}  // namespace jobglot::kueue
