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

// Records each environment variable that the profile reads in `loaded` and in `digest_input`.
LoadOptions OptionsFor(const Source& source, const Policy& policy, LoadedProfile& loaded,
                       std::string& digest_input) {
  return {[&](const std::string& name) -> std::optional<std::string> {
    // A variable that the parent reads is allowed: any caller of the parent can see it already.
    const bool inherited = loaded.parent != nullptr && loaded.parent->variables.contains(name);
    if (!policy.environment || !(inherited || policy.AllowsVariable(source, name))) {
      return std::nullopt;
    }
    loaded.variables.insert(name);
    std::string value = policy.environment(name);
    absl::StrAppend(&digest_input, "\n", name, "=", value);
    return value;
  }};
}

void KeepFindings(Report& report, const ProfileEntry& entry, Findings& findings) {
  Collect(report, entry.file, findings);
  // A warning without a line is about an inherited setting, and was given for the parent already.
  std::erase_if(findings, [](const auto& each) { return each.line() == 0 && !IsError(each); });
  for (v1::Diagnostic& finding : findings) {
    if (finding.line() == 0) finding.set_line(entry.node.line());
  }
}

}  // namespace

std::shared_ptr<const LoadedProfile> LoadEntry(const ProfileEntry& entry, const Version& version,
                                               std::shared_ptr<const LoadedProfile> parent,
                                               std::shared_ptr<const Cluster> cluster,
                                               const Policy& policy, const ProbedProfiles& probed) {
  auto loaded = std::make_shared<LoadedProfile>();
  loaded->merged = parent == nullptr ? entry.node : Inherit(parent->merged, entry.node);
  loaded->memory_size = MemorySizeOf(loaded->merged);
  if (parent != nullptr) loaded->plugins = parent->plugins;
  for (const BackendEntry& backend : version.backends)
    loaded->plugins[backend.key] = backend.spec.name;
  loaded->parent = std::move(parent);
  loaded->cluster = std::move(cluster);

  std::string digest_input =
      absl::StrCat(entry.name, "\n", document::ToCompactJson(loaded->merged));
  // The same text means something else where one of its sections is a plugin's.
  for (const auto& [key, plugin] : loaded->plugins) {
    if (CanBeHidden(key)) absl::StrAppend(&digest_input, "\n", key, " is ", plugin);
  }
  const auto is_plugin = [&](const std::string& key) { return loaded->plugins.contains(key); };
  const Catalog built_in{.backends = WithoutHidden(BuiltinCatalog()->backends, is_plugin)};
  document::Node consumed = loaded->merged;
  Report report;
  const std::shared_ptr<Profile> profile =
      LoadProfile({consumed, entry.path, report}, built_in.backends, loaded->plugins,
                  OptionsFor(*version.source, policy, *loaded, digest_input));
  profile->name = entry.name;
  loaded->own_digest = RevisionOf({digest_input});
  if (!report.has_errors() && !probed.contains(loaded->own_digest))
    Probe(*profile, built_in, entry.PlaceOf("name"), report);
  if (loaded->cluster != nullptr) {
    profile->cluster = loaded->cluster->settings;
    absl::StrAppend(&digest_input, "\n", loaded->cluster->digest);
  }
  if (!report.has_errors()) loaded->profile = profile;
  loaded->digest = RevisionOf({digest_input});
  KeepFindings(report, entry, loaded->findings);
  return loaded;
}

}  // namespace jobglot::config
