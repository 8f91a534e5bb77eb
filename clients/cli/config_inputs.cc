#include "clients/cli/config_inputs.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "support/files.h"
#include "translators/config/version.h"
#include "translators/core/encoding.h"
#include "translators/document/parse.h"

namespace jobglot::cli {
namespace {

using document::Node;

void Flatten(Node document, std::vector<Node>& objects) {
  Node* items = document.Find("items");
  if (items == nullptr || !items->is_list() || !absl::EndsWith(document.TextAt("kind"), "List")) {
    objects.push_back(std::move(document));
    return;
  }
  for (Node& item : items->children()) {
    // The API server leaves these out of the items of a ConfigMapList.
    if (document.TextAt("kind") == "ConfigMapList" && item.is_map()) {
      item.Set("apiVersion", Node::String("v1"));
      item.Set("kind", Node::String("ConfigMap"));
    }
    Flatten(std::move(item), objects);
  }
}

// None if the text does not parse; the validator will say why.
std::vector<Node> ObjectsIn(const std::string& text, Report& report) {
  // A chart's output, with its CRDs, may be far larger than a job.
  Limits limits{.document_bytes = support::kMostFileBytes};
  limits.nodes = std::max<int64_t>(limits.nodes, std::ssize(text) / 4);
  std::vector<Node> objects;
  for (Node& each : document::Parse(text, limits, report).value_or(std::vector<Node>()))
    Flatten(std::move(each), objects);
  return objects;
}

bool IsKubernetesObject(const Node& node) { return !node.TextAt("kind").empty(); }

// The `|` usually follows its key, but may stand on a later line.
int BlockLineOf(const Node& entry, const std::vector<absl::string_view>& lines) {
  if (!entry.literal_block()) return 0;
  for (int line = entry.line(); line > 0 && line <= std::ssize(lines); ++line) {
    const absl::string_view text = lines[line - 1];
    if (text.find('|') < text.find('#')) return line;
  }
  return 0;
}

}  // namespace

ConfigInputs::ConfigInputs(const config::Sources& files, std::string name_space)
    : name_space_(std::move(name_space)) {
  config::Sources other_kinds;
  bool has_manifest = false;
  for (const auto& file : files) {
    Report report;
    const std::string text =
        file->files.empty() ? "" : DecodeText(file->files.front().bytes, report).value_or("");
    const std::vector<Node> objects = ObjectsIn(text, report);
    if (absl::c_any_of(objects, config::IsConfigMap)) {
      has_manifest = true;
      AddManifest(file->name, text, objects, report);
      config::Collect(report, file->name, findings_);
    } else if (!objects.empty() && absl::c_all_of(objects, IsKubernetesObject) &&
               config::ReadVersion(file, {})->cluster_files.empty()) {
      other_kinds.push_back(file);
    } else {
      plain_.push_back(file);
    }
  }
  // With no ConfigMap beside them they are a mistake, and are refused as the daemon would.
  if (!has_manifest) plain_.insert(plain_.end(), other_kinds.begin(), other_kinds.end());
}

void ConfigInputs::AddManifest(const std::string& file, const std::string& text,
                               const std::vector<Node>& objects, Report& report) {
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  for (const Node& object : objects) {
    if (!config::IsConfigMap(object)) continue;
    Embedded embedded{.source = SourceOf(object), .file = file, .line = object.line()};
    const std::string name = embedded.source.name;
    if (config::ConfigLabelOf(object) == nullptr) {
      report.AddAt(Code::kSettingIgnored, {"", object.line()},
                   absl::StrCat("the daemon will not see the ConfigMap ", Quoted(name),
                                ", so it is not checked"),
                   absl::StrCat("if it is for Jobglot, label it ", config::kLabel, R"(: "true")"));
      continue;
    }
    for (const char* section : {"data", "binaryData"}) {
      const Node* entries = object.Find(section);
      if (entries == nullptr) continue;
      const bool is_text = entries->key() == "data";
      for (const Node& entry : entries->children())
        embedded.keys[entry.key()] = {entry.line(), is_text ? BlockLineOf(entry, lines) : 0};
    }
    if (const auto earlier = config_maps_.find(name); earlier != config_maps_.end()) {
      report.AddAt(Code::kDuplicateKey, {"", object.line()},
                   absl::StrCat("the ConfigMap ", Quoted(name), " replaces the one at ",
                                config::AsText(earlier->second.file), ":", earlier->second.line,
                                ", which is not checked"),
                   "rename one, or check them apart");
    }
    config_maps_[name] = std::move(embedded);
  }
}

config::Source ConfigInputs::SourceOf(const Node& config_map) const {
  config::Source source = config::SourceOfConfigMap(config_map, name_space_);
  const Node* label = config::ConfigLabelOf(config_map);
  if (label == nullptr) return source;
  if (!label->is_string()) {
    source.read_error =
        absl::StrCat("its label ", config::kLabel, R"( is not a text; write "true" in quotes)");
  }
  const Node& metadata = *config_map.Find("metadata");
  if (metadata.TextAt("name").empty()) {
    const absl::string_view prefix = metadata.TextAt("generateName");
    if (prefix.empty()) source.read_error = "it has no metadata.name";
    absl::StrAppend(&source.name, prefix, "#", config_maps_.size() + 1);
  }
  return source;
}

config::Sources ConfigInputs::sources() const {
  config::Sources all = plain_;
  for (const auto& [name, embedded] : config_maps_)
    all.push_back(std::make_shared<const config::Source>(embedded.source));
  return all;
}

void ConfigInputs::Relocate(v1::ConfigSource& status) const {
  const auto found = config_maps_.find(status.name());
  if (status.kind() != v1::SOURCE_KIND_CONFIG_MAP || found == config_maps_.end()) return;
  const Embedded& embedded = found->second;
  for (v1::Diagnostic& finding : *status.mutable_diagnostics()) {
    const auto key = embedded.keys.find(finding.file());
    if (key == embedded.keys.end()) {
      finding.set_line(embedded.line);
    } else if (finding.line() > 0 && key->second.block_line > 0) {
      finding.set_line(key->second.block_line + finding.line());
    } else {
      if (finding.line() > 0) {
        absl::StrAppend(finding.mutable_message(), " (line ", finding.line(), " of ",
                        Quoted(key->first), ")");
      }
      finding.set_line(key->second.line);
    }
    finding.set_file(config::AsText(embedded.file));
  }
}

}  // namespace jobglot::cli
