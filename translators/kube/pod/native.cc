#include "translators/kube/pod/native.h"

#include <array>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/codes.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/edit.h"
#include "translators/document/key_index.h"
#include "translators/document/merge.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::DropNulls;
using document::Node;

void EditBelow(Node& node, absl::Span<const absl::string_view> path,
               absl::FunctionRef<void(Node&)> edit) {
  if (path.empty()) return edit(node);
  Node* child = node.Find(path.front());
  if (child == nullptr || child->empty()) return;
  EditBelow(*child, path.subspan(1), edit);
  if (child->empty()) node.Erase(path.front());
}

bool IsWhollyTaken(const Node& node) {
  return node.taken() || node.is_null() ||
         (!node.empty() && absl::c_all_of(node.children(), IsWhollyTaken));
}

// Whether the API server stores the same with and without the value.
bool IsSameAsAbsent(const Node& node, const SchemaField& field) {
  if (node.is_null()) return true;
  if (!node.empty()) return false;
  return field.form != SchemaField::Form::kOne || field.type == "ObjectMeta" ||
         field.type == "ResourceRequirements";
}

// A node's path in the file and its field in the Job.
struct LeftoverPlace {
  std::string path;
  std::string field;
};

// Collects what the reader has not taken. Unlike Cursor::Rest, it keeps each list item's merge key.
class Leftovers {
 public:
  explicit Leftovers(SourceMap& origins) : origins_(origins) {}

  // Nothing if taking has emptied the mapping.
  std::optional<Node> OfObject(const Node& object, absl::string_view type,
                               const LeftoverPlace& at) {
    Node rest = Node::Map();
    bool any_taken = false;
    for (const Node& entry : object.children()) {
      std::optional<Node> left;
      if (!entry.taken()) {
        const SchemaField& field = FieldOf(type, entry.key());
        if (IsSameAsAbsent(entry, field)) continue;
        left = OfEntry(entry, field,
                       {JoinPath(at.path, entry.key()), JoinPath(at.field, entry.key())});
      }
      any_taken = any_taken || !left;
      if (left) rest.Add(entry.key(), *std::move(left));
    }
    if (rest.empty() && (any_taken || type == "ObjectMeta" || type == "ResourceRequirements"))
      return std::nullopt;
    origins_.Record(at.field, {at.path, object.line()});
    return rest;
  }

 private:
  std::optional<Node> OfEntry(const Node& entry, const SchemaField& field,
                              const LeftoverPlace& at) {
    if (entry.is_map()) {
      return OfObject(entry, field.form == SchemaField::Form::kOne ? field.type : "any", at);
    }
    if (IsWhollyTaken(entry)) return std::nullopt;
    if (entry.is_list() && !field.merge_key.empty()) return OfKeyedList(entry, field, at);
    document::RecordOrigins(entry, at.path, at.field, origins_);
    Node whole = entry;
    document::DropNulls(whole);
    return whole;
  }

  std::optional<Node> OfKeyedList(const Node& list, const SchemaField& field,
                                  const LeftoverPlace& at) {
    Node rest = Node::List();
    // By key, the items that left nothing. A later one with that key needs them to count from.
    absl::flat_hash_map<absl::string_view, size_t> skipped;
    int index = 0;
    for (const Node& item : list.children()) {
      const Node* key = item.Find(field.merge_key);
      size_t& earlier = skipped[item.TextAt(field.merge_key)];
      const auto position =
          static_cast<int>(rest.children().size() + (key == nullptr ? 0 : earlier));
      std::optional<Node> left;
      if (!IsWhollyTaken(item)) {
        left = OfObject(
            item, field.type,
            {absl::StrCat(at.path, "[", index, "]"), absl::StrCat(at.field, "[", position, "]")});
      }
      ++index;
      if (!left) {
        earlier += key == nullptr ? 0 : 1;
        continue;
      }
      if (key != nullptr) {
        for (; earlier > 0; --earlier) rest.Append(Node::Map()).Add(field.merge_key, *key);
        left->Set(field.merge_key, *key);
      }
      rest.Append(*std::move(left));
    }
    if (rest.empty()) return std::nullopt;
    origins_.Record(at.field, {at.path, list.line()});
    return rest;
  }

  SourceMap& origins_;
};

// Types in which every field but the name excludes the others.
bool IsChoice(absl::string_view type) {
  return type == "Volume" || type == "EnvVar" || type == "EnvVarSource";
}

// By key, the items of a list that are not matched yet, with the first one last.
using Unmatched = absl::flat_hash_map<std::string, std::vector<size_t>>;

void MergeObject(Node& base, Node& patch, absl::string_view type, const std::string& field,
                 Report& report);

// The item names a volume or container as the Job does, and the writer may have renamed that.
void FollowRenaming(Node& item, const Unmatched& unmatched) {
  const absl::string_view name = item.TextAt("name");
  if (name.empty() || unmatched.contains(name)) return;
  if (const std::string label = AsDnsLabel(name); unmatched.contains(label))
    item.Set("name", Node::String(label));
}

void DropOtherChoices(Node& base, const Node& patch, absl::string_view type,
                      const std::string& field, Report& report) {
  for (const Node& choice : patch.children()) {
    if (choice.key() == "name" || choice.is_null() || FieldOf(type, choice.key()).name.empty()) {
      continue;
    }
    const size_t dropped = std::erase_if(base.children(), [&](const Node& entry) {
      return entry.key() != "name" && patch.Find(entry.key()) == nullptr;
    });
    if (dropped > 0) document::ReportOverride(JoinPath(field, choice.key()), report);
  }
}

void MergeList(Node& base, Node& patch, const SchemaField& schema, const std::string& field,
               Report& report) {
  Unmatched unmatched;
  for (size_t i = base.children().size(); i-- > 0;) {
    unmatched[base.children()[i].TextAt(schema.merge_key)].push_back(i);
  }
  int index = 0;
  for (Node& item : patch.children()) {
    const std::string item_field = absl::StrCat(field, "[", index++, "]");
    if (schema.type == "Volume" || schema.type == "Container") FollowRenaming(item, unmatched);
    const absl::string_view key = item.TextAt(schema.merge_key);
    if (key.empty()) {
      report.Add(Code::kMissingField, item_field,
                 absl::StrCat("the item has no ", schema.merge_key, " to be merged by"),
                 absl::StrCat("add ", schema.merge_key));
    } else if (std::vector<size_t>& candidates = unmatched[key]; candidates.empty()) {
      DropNulls(base.Append(std::move(item)));
    } else {
      MergeObject(base.children()[candidates.back()], item, schema.type, item_field, report);
      candidates.pop_back();
    }
  }
}

void MergeEntry(Node& base, Node& patch, const SchemaField& schema, const std::string& field,
                Report& report) {
  if (base.is_map() && patch.is_map()) {
    MergeObject(base, patch, schema.form == SchemaField::Form::kOne ? schema.type : "any", field,
                report);
  } else if (base.is_list() && patch.is_list() && !schema.merge_key.empty()) {
    MergeList(base, patch, schema, field, report);
  } else if (base != patch) {
    document::ReportOverride(field, report);
    base = std::move(patch);
    DropNulls(base);
  }
}

void MergeObject(Node& base, Node& patch, absl::string_view type, const std::string& field,
                 Report& report) {
  if (IsChoice(type)) DropOtherChoices(base, patch, type, field, report);
  // Labels and config map keys may be many.
  document::KeyIndex keys(base);
  for (Node& entry : patch.children()) {
    const std::string key = entry.key();
    if (Node* own = keys.Find(key)) {
      MergeEntry(*own, entry, FieldOf(type, key), JoinPath(field, key), report);
    } else {
      DropNulls(base.Add(key, std::move(entry)));
    }
  }
  std::erase_if(base.children(), [](const Node& entry) { return entry.is_null(); });
}

bool IsZeroValue(const Node& setting) {
  constexpr auto kKeys =
      std::to_array<absl::string_view>({"medium", "readOnly", "subPath", "type", "workingDir"});
  return absl::c_linear_search(kKeys, setting.key()) &&
         (setting == Node::Bool(false) || setting == Node::String(""));
}

}  // namespace

void KeepZeroValues(Node& settings) {
  for (Node& setting : settings.children()) {
    if (!IsZeroValue(setting)) {
      KeepZeroValues(setting);
    } else {
      document::ReplaceValue(setting, setting.is_string() ? Node::String("") : Node::Bool(false));
    }
  }
}

void DropZeroValues(Node& fragment) {
  std::erase_if(fragment.children(), IsZeroValue);
  for (Node& setting : fragment.children()) DropZeroValues(setting);
}

std::string NativeField(absl::string_view owner, absl::string_view manager) {
  return JoinPath(owner, JoinPath("native_configs", manager));
}

const google::protobuf::Value* FindNative(const NativeConfigs& configs,
                                          std::initializer_list<absl::string_view> path,
                                          absl::string_view manager) {
  const auto fragment = configs.find(std::string(manager));
  if (fragment == configs.end()) return nullptr;
  const google::protobuf::Value* value = nullptr;
  for (const absl::string_view key : path) {
    const auto& fields = (value == nullptr ? fragment->second : value->struct_value()).fields();
    const auto found = fields.find(std::string(key));
    if (found == fields.end()) return nullptr;
    value = &found->second;
  }
  return value;
}

Node NativeAt(const NativeConfigs& configs, std::initializer_list<absl::string_view> path,
              absl::string_view manager) {
  const google::protobuf::Value* value = FindNative(configs, path, manager);
  return value == nullptr ? Node() : document::FromValue(*value);
}

google::protobuf::Struct AsStruct(const Node& map) {
  Report ignored(/*capacity=*/0);
  return document::ToStruct(map, "", ignored);
}

void SetNative(const Node& fragment, absl::string_view manager, NativeConfigs& configs) {
  if (fragment.empty()) {
    configs.erase(std::string(manager));
  } else {
    configs[std::string(manager)] = AsStruct(fragment);
  }
}

void EditFragment(NativeConfigs& configs, std::initializer_list<absl::string_view> path,
                  absl::FunctionRef<void(Node&)> edit) {
  const auto found = configs.find(std::string(kManager));
  if (found == configs.end() || (path.size() > 0 && FindNative(configs, path) == nullptr)) return;
  Node fragment = document::FromStruct(found->second);
  EditBelow(fragment, path, edit);
  SetNative(fragment, kManager, configs);
}

void KeepNative(const document::Cursor& object, absl::string_view type, NativeConfigs& configs,
                SourceMap& origins, absl::string_view manager) {
  if (!object || object.node().taken()) return;
  const std::optional<Node> rest = Leftovers(origins).OfObject(
      object.node(), type, {object.path(), NativeField(object.Field(), manager)});
  if (rest && !rest->empty()) {
    configs[std::string(manager)] = document::ToStruct(*rest, object.path(), object.report());
  }
  object.Take();
}

void ApplyNative(const NativeConfigs& configs, absl::string_view field, absl::string_view type,
                 Node& object, Report& report, absl::string_view manager) {
  const auto fragment = configs.find(std::string(manager));
  if (fragment == configs.end()) return;
  Node patch = document::FromStruct(fragment->second);
  const std::string native_field = NativeField(field, manager);
  if (CheckFragment(patch, type, native_field, report)) {
    MergeObject(object, patch, type, native_field, report);
  }
}

}  // namespace jobglot::pod
