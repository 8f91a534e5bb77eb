#include "translators/config/loaded_profile.h"

#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "translators/config/hidden_backends.h"
#include "translators/config/probe.h"
#include "translators/config/profile_loader.h"
#include "translators/document/emit.h"
#include "translators/engine/catalog.h"

namespace jobglot::config {
namespace {

// Adds each variable that is read to the profile's, and its value to `facts`.
LoadOptions OptionsFor(const Source& source, const Policy& policy, LoadedProfile& loaded,
                       std::string& facts) {
  return {[&](const std::string& name) -> std::optional<std::string> {
    // What the operator's own profile reads, any caller of that profile sees already.
    const bool inherited = loaded.parent != nullptr && loaded.parent->variables.contains(name);
    if (!policy.environment || !(inherited || policy.AllowsVariable(source, name))) {
      return std::nullopt;
    }
    loaded.variables.insert(name);
    std::string value = policy.environment(name);
    absl::StrAppend(&facts, "\n", name, "=", value);
    return value;
  }};
}

void KeepFindings(Report& report, const ProfileEntry& entry, Findings& findings) {
  Collect(report, entry.file, findings);
  // Without a line it is about what was inherited, and the parent has had the warning already.
  std::erase_if(findings, [](const auto& each) { return each.line() == 0 && !IsError(each); });
  for (v1::Diagnostic& finding : findings) {
    if (finding.line() == 0) finding.set_line(entry.node.line());
  }
}

}  // namespace

std::shared_ptr<const LoadedProfile> LoadEntry(const ProfileEntry& entry, const Version& version,
                                               std::shared_ptr<const LoadedProfile> parent,
                                               std::shared_ptr<const Cluster> cluster,
                                               const Policy& policy, const SoundProfiles& sound) {
  auto loaded = std::make_shared<LoadedProfile>();
  loaded->whole = parent == nullptr ? entry.node : Inherit(parent->whole, entry.node);
  loaded->weight = WeightOf(loaded->whole);
  if (parent != nullptr) loaded->plugins = parent->plugins;
  for (const BackendEntry& backend : version.backends)
    loaded->plugins[backend.key] = backend.spec.name;
  loaded->parent = std::move(parent);
  loaded->cluster = std::move(cluster);

  std::string facts = absl::StrCat(entry.name, "\n", document::ToCompactJson(loaded->whole));
  // The same text means something else where one of its sections is a plugin's.
  for (const auto& [key, plugin] : loaded->plugins) {
    if (CanBeHidden(key)) absl::StrAppend(&facts, "\n", key, " is ", plugin);
  }
  const auto is_plugin = [&](const std::string& key) { return loaded->plugins.contains(key); };
  const Catalog built_in{.backends = WithoutHidden(BuiltinCatalog()->backends, is_plugin)};
  document::Node consumed = loaded->whole;
  Report report;
  const std::shared_ptr<Profile> profile =
      LoadProfile({consumed, entry.path, report}, built_in.backends, loaded->plugins,
                  OptionsFor(*version.source, policy, *loaded, facts));
  profile->name = entry.name;
  loaded->own_digest = RevisionOf({facts});
  if (!report.has_errors() && !sound.contains(loaded->own_digest))
    Probe(*profile, built_in, entry.PlaceOf("name"), report);
  if (loaded->cluster != nullptr) {
    profile->cluster = loaded->cluster->settings;
    absl::StrAppend(&facts, "\n", loaded->cluster->digest);
  }
  if (!report.has_errors()) loaded->profile = profile;
  loaded->digest = RevisionOf({facts});
  KeepFindings(report, entry, loaded->findings);
  return loaded;
}

}  // namespace jobglot::config
