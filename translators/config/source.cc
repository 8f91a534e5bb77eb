#include "translators/config/source.h"

#include <algorithm>
#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "translators/core/report.h"
#include "translators/document/edit.h"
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

// A star stops at a dot, so that "10.0.0.*:*" cannot be met by a name in someone's own domain.
bool MatchesPattern(absl::string_view pattern, absl::string_view text) {
  const size_t star = pattern.find('*');
  if (star == absl::string_view::npos) return pattern == text;
  if (!absl::ConsumePrefix(&text, pattern.substr(0, star))) return false;
  while (!MatchesPattern(pattern.substr(star + 1), text)) {
    if (text.empty() || text.front() == '.' || text.front() == ':') return false;
    text.remove_prefix(1);
  }
  return true;
}

bool IsAllowed(const std::vector<std::string>& patterns, const Source& source,
               absl::string_view text) {
  constexpr absl::string_view kNamespace = "{namespace}";
  constexpr size_t kLongest = 300;
  return !source.from_team || absl::c_any_of(patterns, [&](const std::string& pattern) {
    if (pattern == "*") return true;
    if (source.name_space.empty() && absl::StrContains(pattern, kNamespace)) return false;
    return text.size() <= kLongest &&
           MatchesPattern(absl::StrReplaceAll(pattern, {{kNamespace, source.name_space}}), text);
  });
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
  const Node& metadata = Below(object, {"metadata"});
  Node kept = Node::Map();
  CopyKeys(object, {"apiVersion", "kind", "spec"}, kept);
  CopyKeys(metadata, {"name", "namespace", "labels"}, kept.Add("metadata", Node::Map()));
  const absl::string_view name_space = metadata.TextAt("namespace");
  Source source =
      SourceOfFile({absl::StrCat(object.TextAt("kind"), "/", name_space,
                                 name_space.empty() ? "" : "/", metadata.TextAt("name")),
                    document::ToCompactJson(kept)});
  source.kind = v1::SOURCE_KIND_CLUSTER_OBJECT;
  return source;
}

bool Policy::AllowsVariable(const Source& source, absl::string_view name) const {
  return IsAllowed(allowed_variables, source, name);
}

bool Policy::AllowsEndpoint(const Source& source, absl::string_view endpoint) const {
  return IsAllowed(allowed_endpoints, source, endpoint);
}

}  // namespace jobglot::config
