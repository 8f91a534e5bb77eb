#include "translators/config/source.h"

#include <algorithm>
#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/report.h"
#include "translators/document/emit.h"

namespace jobglot::config {
namespace {

using document::Node;

void AddFiles(const Node& object, absl::string_view section, Source& source) {
  const Node& entries = Below(object, {section});
  if (!entries.is_null() && !entries.is_map()) {
    source.read_error = absl::StrCat("its ", section, " is not a mapping of names to texts");
    return;
  }
  const bool encoded = section == "binaryData";
  for (const Node& entry : entries.children()) {
    File& file = source.files.emplace_back(File{entry.key(), entry.text()});
    if (!entry.is_string() || (encoded && !absl::Base64Unescape(entry.text(), &file.bytes))) {
      source.read_error =
          absl::StrCat("the value of ", Quoted(entry.key()), " in its ", section,
                       encoded ? " is not base64" : " is not a text; put a | after the key");
    }
  }
}

}  // namespace

bool IsConfigMap(const Node& object) {
  return object.TextAt("apiVersion") == "v1" && object.TextAt("kind") == "ConfigMap";
}

const Node* ConfigLabelOf(const Node& object) {
  const Node& label = Below(object, {"metadata", "labels", kLabel});
  return label.text() == "true" ? &label : nullptr;
}

bool HasConfigExtension(absl::string_view name) {
  constexpr std::array kExtensions = {".yaml", ".yml", ".json", ".txt"};
  return absl::c_any_of(kExtensions, [&](const char* each) { return absl::EndsWith(name, each); });
}

Source SourceOfFile(File file) {
  Source source{.name = file.name};
  source.files.push_back(std::move(file));
  return source;
}

Source SourceOfConfigMap(const Node& object, absl::string_view name_space) {
  const Node& metadata = Below(object, {"metadata"});
  if (!metadata.TextAt("namespace").empty()) name_space = metadata.TextAt("namespace");
  const Node& created = Below(metadata, {"creationTimestamp"});
  Source source{.kind = v1::SOURCE_KIND_CONFIG_MAP,
                .name = absl::StrCat(name_space, "/", metadata.TextAt("name")),
                .name_space = std::string(name_space),
                .created = created.is_string() ? created.text() : "",
                .from_team = true};
  AddFiles(object, "data", source);
  AddFiles(object, "binaryData", source);
  std::sort(source.files.begin(), source.files.end(),
            [](const File& a, const File& b) { return a.name < b.name; });
  return source;
}

Source SourceOfClusterObject(const Node& object) {
  const auto copy = [](const Node& from, absl::string_view key, Node& to) {
    if (const Node* part = from.Find(key)) to.Add(key, *part);
  };
  const Node& metadata = Below(object, {"metadata"});
  Node kept = Node::Map();
  for (const char* key : {"apiVersion", "kind", "spec"}) copy(object, key, kept);
  Node& kept_metadata = kept.Add("metadata", Node::Map());
  for (const char* key : {"name", "namespace", "labels"}) copy(metadata, key, kept_metadata);

  const absl::string_view name_space = metadata.TextAt("namespace");
  Source source =
      SourceOfFile({absl::StrCat(object.TextAt("kind"), "/", name_space,
                                 name_space.empty() ? "" : "/", metadata.TextAt("name")),
                    document::ToCompactJson(kept)});
  source.kind = v1::SOURCE_KIND_CLUSTER_OBJECT;
  return source;
}

}  // namespace jobglot::config
