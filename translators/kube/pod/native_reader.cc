#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "translators/document/merge.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::pod {
namespace {

using document::Node;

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
      const SchemaField& field = FieldOf(type, entry.key());
      if (!entry.taken() && IsSameAsAbsent(entry, field)) continue;
      std::optional<Node> left;
      if (!entry.taken()) {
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

}  // namespace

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

}  // namespace jobglot::pod
