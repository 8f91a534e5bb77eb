#include "translators/kube/kueue/read_quota.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "translators/core/names.h"
#include "translators/kube/kueue/amounts.h"
#include "translators/kube/pod/fields.h"

namespace jobglot::kueue {
namespace {

using document::Cursor;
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

void ClaimName(const std::string& name, const Cursor& place, NameSet& seen) {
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
    ClaimName(name, item.At("name"), seen);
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

}  // namespace

std::vector<ResourceGroup> ReadResourceGroups(const Cursor& spec) {
  std::vector<ResourceGroup> groups;
  NameSet resources;
  NameSet flavors;
  for (const Cursor& item : MapsAt(spec, "resourceGroups")) {
    ResourceGroup group{.covered = item.TakeStrings("coveredResources")};
    for (const std::string& name : group.covered) {
      ClaimName(name, item.At("coveredResources"), resources);
    }
    const NameSet covered(group.covered.begin(), group.covered.end());
    for (const Cursor& entry : MapsAt(item, "flavors")) {
      group.flavors.push_back(ReadFlavorQuotas(entry, covered));
      ClaimName(group.flavors.back().name, entry.At("name"), flavors);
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

std::vector<Cursor> MapsAt(const Cursor& parent, absl::string_view key) {
  std::vector<Cursor> items = parent.Items(key);
  std::erase_if(items, [](const Cursor& item) { return !item.Expect(document::Node::Kind::kMap); });
  return items;
}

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

}  // namespace jobglot::kueue
