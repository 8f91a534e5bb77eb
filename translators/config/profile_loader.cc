#include "translators/config/profile_loader.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/allowances.h"
#include "translators/core/image_rules.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/document/struct.h"

namespace jobglot::config {
namespace {

using document::Cursor;
using document::Node;

// For text that ends up in a directive, a label or a command line.
bool IsOneWord(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), absl::ascii_isgraph);
}

std::string TakeWord(const Cursor& parent, absl::string_view key) {
  const std::optional<std::string> word = parent.TakeScalar(key);
  if (word && !IsOneWord(*word)) {
    parent.At(key).Add(Code::kInvalidValue, absl::StrCat(Quoted(*word), " is not a name"),
                       "use printable ASCII without spaces");
  }
  return word.value_or("");
}

void LoadGpuModels(const Cursor& models, Profile& profile) {
  for (const Cursor& entry : models.Children()) {
    if (!entry.Expect(Node::Kind::kMap)) continue;
    entry.RefuseUnknown({"node_labels", "type", "feature"});
    if (FindGpuModel(&profile, entry.node().key()) != nullptr) {
      entry.Add(Code::kConflict, "this model is listed already; case does not matter",
                "keep one entry");
    }
    GpuModelNames names{.model = entry.node().key(),
                        .type = TakeWord(entry, "type"),
                        .feature = TakeWord(entry, "feature")};
    const Cursor labels = entry.Map("node_labels");
    for (const Cursor& label : labels.Children()) {
      names.node_labels[label.node().key()] = TakeWord(labels, label.node().key());
    }
    if (names.node_labels.empty() && names.type.empty() && names.feature.empty()) {
      entry.Add(Code::kMissingField, "the model has no name at this site",
                "give node_labels, type or feature");
    }
    profile.gpu_models.push_back(std::move(names));
  }
}

struct QueueNameRule {
  const char* section;
  bool (*accepts)(absl::string_view name);
  const char* what;
  const char* hint;
};

constexpr auto kQueueNameRules = std::to_array<QueueNameRule>({
    // The name is that of a LocalQueue, and also a label's value.
    {"kubernetes",
     [](absl::string_view name) { return name.size() <= kMaxDnsLabel && IsDnsSubdomain(name); },
     "a queue of Kueue", "use up to 63 lower-case letters, digits, hyphens and dots"},
    // In slurm.conf, the name DEFAULT sets defaults for the partitions that follow.
    {"slurm",
     [](absl::string_view name) {
       const std::vector<absl::string_view> parts = absl::StrSplit(name, ',');
       return absl::c_none_of(parts, [](absl::string_view part) {
         return part.empty() || absl::EqualsIgnoreCase(part, "default");
       });
     },
     "a partition of Slurm", "write it as `sinfo` shows it"},
});

// Checks the name against the rule of each manager that the profile has a section for.
void CheckQueueName(const Cursor& place, const std::string& name, Code code,
                    const Profile& profile) {
  for (const QueueNameRule& rule : kQueueNameRules) {
    if (!profile.sections.contains(rule.section) || !IsOneWord(name) || rule.accepts(name))
      continue;
    place.Add(code, absl::StrCat(Quoted(name), " cannot be ", rule.what), rule.hint);
  }
}

void LoadQueueNames(const Cursor& queues, Profile& profile) {
  absl::flat_hash_set<std::string> site_names;
  for (const Cursor& entry : queues.Children()) {
    const std::string& name = profile.queues[entry.node().key()] =
        TakeWord(queues, entry.node().key());
    // Only a warning, since the profile still serves jobs in its other queues.
    CheckQueueName(entry, name, Code::kSuspiciousValue, profile);
    if (!site_names.insert(name).second) {
      entry.Add(Code::kConflict,
                absl::StrCat("another queue maps to ", Quoted(name),
                             " too, so the map cannot be read backwards"),
                "map each name to a queue of its own");
    }
  }
}

// Must run after the queues and the sections are loaded.
void LoadDefaultNames(const Cursor& entry, Profile& profile) {
  const std::string queue = TakeWord(entry, "default_queue");
  const auto mapped = profile.queues.find(queue);
  profile.default_queue = queue.empty() || mapped == profile.queues.end() ? queue : mapped->second;
  CheckQueueName(entry.At("default_queue"), profile.default_queue, Code::kInvalidValue, profile);
  const std::optional<std::string> name_space = entry.TakeScalar("default_namespace");
  if (name_space && !IsDnsLabel(*name_space)) {
    entry.At("default_namespace")
        .Add(Code::kInvalidValue, absl::StrCat(Quoted(*name_space), " cannot be a namespace"),
             "use up to 63 lower-case letters, digits and hyphens");
  }
  profile.default_namespace = name_space.value_or("");
}

void LoadImageRules(const Cursor& images, Profile& profile) {
  constexpr size_t kMostRules = 1000;
  const std::vector<Cursor> entries = images.Children();
  if (entries.size() > kMostRules) {
    return images.Add(Code::kLimitExceeded,
                      absl::StrCat("there are more than ", kMostRules, " entries"),
                      "map whole registries, as in docker.io: /images/*.sif");
  }
  absl::flat_hash_set<std::string> keys;
  for (const Cursor& entry : entries) {
    const std::string to = TakeWord(images, entry.node().key());
    if (!IsOneWord(to)) continue;
    absl::StatusOr<ImageRule> rule =
        IsOneWord(entry.node().key())
            ? MakeImageRule(entry.node().key(), to)
            : absl::InvalidArgumentError("the key must be printable ASCII without spaces");
    if (!rule.ok()) {
      entry.Add(Code::kInvalidValue, std::string(rule.status().message()),
                "write an entry such as docker.io: mirror.example.com/hub, or ubuntu:24.04: "
                "/images/ubuntu.sif");
    } else if (!keys.insert(rule->from).second) {
      entry.Add(Code::kConflict, absl::StrCat("another key also means ", Quoted(rule->from)),
                "keep one entry");
    } else {
      profile.images.push_back(*std::move(rule));
    }
  }
}

void LoadPaths(const Cursor& paths, Profile& profile) {
  for (const Cursor& entry : paths.Children()) {
    const std::optional<std::string> claim = paths.TakeString(entry.node().key());
    if (!claim) continue;
    profile.paths.emplace(CheckPathEntry(entry.node().key(), *claim, entry.place(), entry.report()),
                          *claim);
  }
}

void LoadAllowed(const Cursor& entry, bool with_plugins, Profile& profile) {
  const std::vector<Cursor> items = entry.Items("allow");
  if (std::ssize(items) > kMostAllowEntries) {
    return entry.At("allow").Add(
        Code::kLimitExceeded, absl::StrCat("there are more than ", kMostAllowEntries, " entries"),
        "allow whole codes, or shorter paths");
  }
  for (const Cursor& item : items) {
    if (!item.Expect(Node::Kind::kString)) continue;
    CheckAllowEntry(item.node().text(), with_plugins, item.place(), item.report());
    profile.allow.push_back(item.node().text());
  }
}

void LoadArchitecture(const Cursor& entry, Profile& profile) {
  constexpr std::array<absl::string_view, 2> kArchitectures = {"amd64", "arm64"};
  entry.At("architecture").OfferValues(kArchitectures);
  const std::optional<std::string> name = entry.TakeScalar("architecture");
  if (name && !absl::c_linear_search(kArchitectures, *name)) {
    entry.At("architecture")
        .Add(Code::kInvalidValue, absl::StrCat("there is no runtime for ", Quoted(*name)),
             "write amd64 (for x86-64) or arm64 (for AArch64)");
  }
  profile.architecture = name.value_or("");
}

void LoadModules(const Cursor& entry, Profile& profile) {
  for (const Cursor& item : entry.Items("modules")) {
    if (!item.Expect(Node::Kind::kMap)) continue;
    item.RefuseUnknown({"load", "image"});
    ModuleImage modules{item.TakeStrings("load"), TakeWord(item, "image")};
    if (modules.modules.empty() || modules.image.empty()) {
      item.Add(Code::kMissingField, "an entry needs both load and image",
               "write it as {load: [pytorch], image: example.com/pytorch:2}");
    }
    profile.modules.push_back(std::move(modules));
  }
}

void LoadNodeSize(const Cursor& node, Profile& profile) {
  if (!node) return;
  node.RefuseUnknown({"cpu", "memory", "gpus"});
  const auto amount = [&](absl::string_view key) {
    std::string text = node.TakeScalar(key).value_or("");
    const absl::StatusOr<Quantity> parsed = key == "memory" ? ParseUnits(text) : ParseMillis(text);
    if (text.empty() && key != "gpus") {
      node.Add(Code::kMissingField, absl::StrCat("the node's ", key, " is missing"), "add it");
    } else if (!text.empty() && (!parsed.ok() || parsed->rounded)) {
      node.At(key).Add(
          Code::kInvalidValue,
          parsed.ok() ? "the amount is not whole" : std::string(parsed.status().message()),
          "write an amount such as 64 or 500Gi");
    }
    return text;
  };
  profile.node = NodeSize{amount("cpu"), amount("memory"), amount("gpus")};
}

void LoadSections(const Cursor& entry, const Registry& backends, const LoadOptions& options,
                  Profile& profile) {
  for (const auto& backend : backends.all()) {
    const std::string& name = backend->name();
    const Cursor section = entry.Map(name);
    if (!section) continue;
    const SiteSettings& own = backend->site_settings;
    profile.sections.emplace(name, own.load ? own.load(section, options) : nullptr);
    if (own.load) continue;
    section.Add(
        Code::kUnknownField, absl::StrCat(name, " has no section in a profile"),
        own.section.empty() ? "remove it" : absl::StrCat("it uses the section ", own.section));
  }
}

void LoadPluginSection(const Cursor& section, const std::string& plugin, Profile& profile) {
  if (!section) return;
  auto settings = std::make_shared<PluginSettings>();
  settings->values = document::ToStruct(section.node(), section.path(), section.report());
  profile.sections.emplace(plugin, std::move(settings));
}

void ForgetLines(Node& node) {
  node.set_line(0);
  for (Node& child : node.children()) ForgetLines(child);
}

// Any text of a profile may end in a command or a variable, and the probe does not reach them all.
void RefuseNul(const Cursor& part) {
  if (!part) return;
  if (absl::StrContains(part.node().text(), '\0') || absl::StrContains(part.node().key(), '\0')) {
    part.Add(Code::kInvalidValue, "the text holds a NUL character, which no program can be given",
             "remove it");
  }
  if (part.node().empty()) return;
  for (const Cursor& child : part.Children()) RefuseNul(child);
}

void Overlay(const Node& child, Node& base) {
  base.set_line(child.line());
  for (const Node& entry : child.children()) {
    Node* present = base.Find(entry.key());
    if (entry.is_null()) {
      base.Erase(entry.key());
    } else if (present != nullptr && present->is_map() && entry.is_map()) {
      Overlay(entry, *present);
    } else {
      base.Set(entry.key(), entry);
    }
  }
}

}  // namespace

std::shared_ptr<Profile> LoadProfile(const Cursor& entry, const Registry& backends,
                                     const std::map<std::string, std::string>& plugins,
                                     const LoadOptions& options) {
  std::vector<absl::string_view> known = backends.names();
  known.insert(known.end(), {"name", "extends", "default_image", "cluster_files", "gpu_models",
                             "queues", "paths", "modules", "node", "allow", "runtime_image",
                             "architecture", "images", "default_namespace", "default_queue"});
  auto profile = std::make_shared<Profile>();
  for (const auto& [key, plugin] : plugins) {
    // A built-in key keeps its meaning, whatever a team calls its plugin.
    if (absl::c_linear_search(known, key)) continue;
    known.emplace_back(key);
    LoadPluginSection(entry.Map(key), plugin, *profile);
  }
  entry.RefuseUnknown(known);
  RefuseNul(entry);
  entry.TakeStrings("cluster_files");
  profile->name = TakeWord(entry, "name");
  profile->default_image = TakeWord(entry, "default_image");
  profile->runtime_image = TakeWord(entry, "runtime_image");
  LoadArchitecture(entry, *profile);
  LoadAllowed(entry, !plugins.empty(), *profile);
  LoadGpuModels(entry.Map("gpu_models"), *profile);
  LoadImageRules(entry.Map("images"), *profile);
  LoadPaths(entry.Map("paths"), *profile);
  LoadModules(entry, *profile);
  LoadNodeSize(entry.Map("node"), *profile);
  LoadSections(entry, backends, options, *profile);
  LoadQueueNames(entry.Map("queues"), *profile);
  LoadDefaultNames(entry, *profile);
  return profile;
}

Node Inherit(const Node& parent, const Node& child) {
  Node merged = parent;
  ForgetLines(merged);
  Overlay(child, merged);
  return merged;
}

}  // namespace jobglot::config
