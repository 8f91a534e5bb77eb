#include "translators/kube/site_defaults/section.h"

#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "translators/core/codes.h"
#include "translators/core/names.h"
#include "translators/core/profile.h"
#include "translators/core/references.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/syntax.h"
#include "translators/kube/site_defaults/values.h"
#include "translators/kube/site_defaults/version.h"

namespace jobglot::site_defaults {
namespace {

using document::Cursor;
using document::Node;

constexpr TextRule kLabelKey{pod::IsQualifiedName, "a label's key", pod::kLabelRule};
constexpr TextRule kLabelValue{pod::IsLabelValue, "a label's value", pod::kLabelRule};
constexpr TextRule kAnnotationKey{
    [](absl::string_view key) { return pod::IsQualifiedName(absl::AsciiStrToLower(key)); },
    "an annotation's key", pod::kLabelRule};
constexpr TextRule kVariableName{pod::IsEnvName, "a variable's name",
                                 R"(use printable ASCII without "=")"};
constexpr TextRule kObjectName{IsDnsSubdomain, "a name in Kubernetes", pod::kDnsRule};
constexpr TextRule kDomainName{[](absl::string_view name) {
                                 return absl::StrContains(name, '/') && pod::IsQualifiedName(name);
                               },
                               "the name here", "write it with a domain, like example.com/name"};
constexpr TextRule kVolumeName{[](absl::string_view name) { return IsDnsLabel(name); },
                               "a volume's name", pod::kDnsRule};
constexpr TextRule kNamePrefix{
    [](absl::string_view prefix) { return IsDnsLabel(absl::StrCat(prefix, "downloader")); },
    "the start of a container's name", pod::kDnsRule};
constexpr TextRule kImageName{
    [](absl::string_view image) { return absl::c_all_of(image, absl::ascii_isgraph); }, "an image",
    "remove the spaces"};
constexpr TextRule kFolder{
    [](absl::string_view path) { return path.size() > 1 && absl::StartsWith(path, "/"); },
    "a folder to mount", "give an absolute path below /"};

// A mapping that remembers which keys were asked for, so that the rest can be reported.
class Block {
 public:
  explicit Block(Cursor cursor) : cursor_(std::move(cursor)) {}

  Cursor operator[](absl::string_view key) {
    known_.push_back(key);
    return cursor_.At(key);
  }

  void ReportIgnored() const {
    for (const Cursor& entry : cursor_.Children()) {
      const std::string& key = entry.node().key();
      if (absl::c_linear_search(known_, key)) continue;
      const absl::string_view nearest = Nearest(key, known_);
      entry.Add(
          Code::kSettingIgnored, absl::StrCat(Quoted(key), " has no effect in a profile"),
          nearest.empty() ? "remove it" : absl::StrCat("did you mean ", Quoted(nearest), "?"));
    }
  }

 private:
  Cursor cursor_;
  std::vector<absl::string_view> known_;
};

template <typename T>
void Override(T& setting, std::optional<T> value) {
  if (value) setting = *std::move(value);
}

bool FlagOf(const Cursor& value) { return ApiValueOf(value, "boolean").as_bool(); }

void LoadEnvSources(const Cursor& names, absl::string_view kind, Nodes& sources) {
  for (const Cursor& item : ItemsOf(names)) {
    if (const std::optional<std::string> name = TextOf(item, kObjectName))
      sources.push_back(
          pod::MapOf(kind, pod::MapOf({{"name", *name}, {"optional", Node::Bool(true)}})));
  }
}

void LoadOwnVariables(const Cursor& entries, const LoadOptions& options, TextMap& env) {
  for (const Cursor& entry : EntriesOf(entries)) {
    CheckText(entry, entry.node().key(), kVariableName);
    if (!entry.Expect(Node::Kind::kString)) continue;
    const std::string& name = entry.node().text();
    if (const auto value = options.environment ? options.environment(name) : std::nullopt) {
      env[entry.node().key()] = EscapeReferences(*value);
    } else {
      entry.Add(Code::kNotAllowed,
                absl::StrCat("this configuration may not read the variable ", Quoted(name)),
                "give the value in default-env-vars, or ask the operator for --allow-env");
    }
  }
}

std::vector<std::string> CommandOf(const Cursor& value) {
  std::vector<std::string> words;
  if (!value.Expect(Node::Kind::kList)) return words;
  for (const Cursor& word : value.Children()) words.push_back(ApiValueOf(word, "string").text());
  const std::string all = absl::StrJoin(words, " ");
  if (!absl::StrContains(all, "{uri}") || !absl::StrContains(all, "{path}")) {
    value.Add(Code::kInvalidValue, "the command needs both {uri} and {path}",
              R"(write it like [rclone, copyto, "{uri}", "{path}"])");
  }
  return words;
}

void LoadCoPilot(const Cursor& cursor, CoPilot& pilot) {
  if (!cursor.Expect(Node::Kind::kMap)) return;
  Block block(cursor);
  Override(pilot.name, TextOf(block["name"], kNamePrefix));
  Override(pilot.image, TextOf(block["image"], kImageName));
  Override(pilot.input_path, TextOf(block["default-input-path"], kFolder));
  Override(pilot.output_path, TextOf(block["default-output-path"], kFolder));
  Override(pilot.input_volume, TextOf(block["input-vol-name"], kVolumeName));
  Override(pilot.output_volume, TextOf(block["output-vol-name"], kVolumeName));
  Override(pilot.cpu, AmountOf(block["cpu"]));
  Override(pilot.memory, AmountOf(block["memory"]));
  Override(pilot.storage, AmountOf(block["storage"]));
  Override(pilot.download_seconds, SecondsOf(block["start-timeout"]));
  Override(pilot.upload_seconds, SecondsOf(block["timeout"]));
  pilot.download_command = CommandOf(block["download-command"]);
  pilot.upload_command = CommandOf(block["upload-command"]);
  LoadEnvSources(block["env-from-secrets"], "secretRef", pilot.env_from);
  if (pilot.upload_seconds == 0) {
    cursor.At("timeout").Add(Code::kInvalidValue, "an upload needs some time", "write it like 1h");
  }
  if (pilot.input_volume == pilot.output_volume) {
    cursor.Add(Code::kConflict, "the two volumes have one name", "rename one");
  }
  block.ReportIgnored();
}

void LoadMetadata(Block& block, Section& section) {
  const std::optional<std::string> finalizer = TextOf(block["finalizer-name"], kDomainName);
  if (FlagOf(block["inject-finalizer"])) {
    section.finalizer = finalizer.value_or("flyte.org/finalizer-k8s");
  }
  if (const Cursor annotations = block["default-annotations"]) {
    section.annotations = TextMapOf(annotations, kAnnotationKey);
  }
  section.labels = TextMapOf(block["default-labels"], kLabelKey, &kLabelValue);
}

void LoadContainerDefaults(Block& block, const LoadOptions& options, Section& section) {
  section.env = TextMapOf(block["default-env-vars"], kVariableName);
  LoadOwnVariables(block["default-env-vars-from-env"], options, section.env);
  LoadEnvSources(block["default-env-from-secrets"], "secretRef", section.env_from);
  LoadEnvSources(block["default-env-from-configmaps"], "configMapRef", section.env_from);
  Override(section.cpu, AmountOf(block["default-cpus"]));
  Override(section.memory, AmountOf(block["default-memory"]));
  section.security_context = ApiValueOf(block["default-security-context"], "SecurityContext");
  Override(section.gpu_resource, TextOf(block["gpu-resource-name"], kDomainName));
}

void LoadSiteDefaults(Block& block, Section& section) {
  section.tolerations = TolerationsOf(block["default-tolerations"]);
  for (const Cursor& entry : EntriesOf(block["resource-tolerations"])) {
    if (entry.node().is_null()) continue;
    section.resource_tolerations[entry.node().key()] = TolerationsOf(entry);
  }
  for (const Cursor& item : ItemsOf(block["add-tolerations-for-extended-resources"])) {
    if (auto name = TextOf(item, kLabelKey)) section.extended_resources.push_back(*std::move(name));
  }
  section.node_selector = TextMapOf(block["default-node-selector"], kLabelKey, &kLabelValue);
  section.affinity = ApiValueOf(block["default-affinity"], "Affinity");
  if (const auto name = TextOf(block["scheduler-name"], kObjectName)) {
    section.scheduler_name = Node::String(*name);
  }
  section.pod_security_context =
      ApiValueOf(block["default-pod-security-context"], "PodSecurityContext");
  section.dns_config = ApiValueOf(block["default-pod-dns-config"], "PodDNSConfig");
  section.host_network = FlagOf(block["enable-host-networking-pod"]);
  if (auto label = TextOf(block["gpu-device-node-label"], kLabelKey)) {
    section.gpu_label = *std::move(label);
    section.gpu_label_is_stated = true;
  }
}

void LoadInterruptible(Block& block, Section& section) {
  section.interruptible_tolerations = TolerationsOf(block["interruptible-tolerations"]);
  section.interruptible_selector =
      TextMapOf(block["interruptible-node-selector"], kLabelKey, &kLabelValue);
  section.interruptible_requirement =
      ApiValueOf(block["interruptible-node-selector-requirement"], "NodeSelectorRequirement");
  section.non_interruptible_requirement =
      ApiValueOf(block["non-interruptible-node-selector-requirement"], "NodeSelectorRequirement");
}

std::string KindChoiceOf(const Cursor& value) {
  if (!value.Expect(Node::Kind::kString)) return "";
  const std::string& name = value.node().text();
  if (absl::c_linear_search(pod::kKindChoices, name)) return name;
  value.Add(Code::kInvalidValue, absl::StrCat("there is no kind ", Quoted(name)),
            ListNames(name, pod::kKindChoices));
  return "";
}

}  // namespace

std::shared_ptr<const Section> LoadSection(const Cursor& block, const LoadOptions& options) {
  auto section = std::make_shared<Section>();
  Block keys(block);
  section->minor_version = MinorVersionOf(keys["version"]);
  section->kind = KindChoiceOf(keys["kind"]);
  // A site that only states its version or its kind has not asked for Flyte's defaults.
  const int stated = (section->minor_version == 0 ? 0 : 1) + (section->kind.empty() ? 0 : 1);
  const Cursor flyte_defaults = keys["flyte-defaults"];
  const bool says_more = stated == 0 || std::ssize(block.node().children()) > stated;
  section->flyte_defaults = FlagOf(flyte_defaults) || (!flyte_defaults && says_more);
  if (!section->flyte_defaults) {
    section->annotations.clear();
    section->cpu.clear();
    section->memory.clear();
  }
  LoadMetadata(keys, *section);
  LoadContainerDefaults(keys, options, *section);
  LoadSiteDefaults(keys, *section);
  LoadInterruptible(keys, *section);
  LoadCoPilot(keys["co-pilot"], section->co_pilot);
  keys.ReportIgnored();
  return section;
}

}  // namespace jobglot::site_defaults
