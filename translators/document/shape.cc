#include "translators/document/shape.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/string_view.h"

namespace jobglot::document {
namespace {

// Scalars are left out. What the reader has not described yet is tried as a mapping.
Node TrialTreeOf(const Shape& shape) {
  const bool is_list = shape.kind == Node::Kind::kList;
  if (!is_list && shape.kind != Node::Kind::kMap && shape.kind != Node::Kind::kNull) return {};
  Node tree = is_list ? Node::List() : Node::Map();
  if (is_list) {
    const auto item = shape.below.find("");
    tree.Append(item == shape.below.end() ? Node::Map() : TrialTreeOf(*item->second));
    return tree;
  }
  for (const auto& [key, entry] : shape.below) {
    if (!key.empty() && !(shape.is_closed && key == Shape::kAnyKey))
      tree.Add(key, TrialTreeOf(*entry));
  }
  return tree;
}

// In Jobglot's own files, null removes a key, and a number or a boolean may stand for its text.
std::vector<absl::string_view> JsonTypesOf(Node::Kind kind) {
  switch (kind) {
    case Node::Kind::kBool:
      return {"boolean", "null"};
    case Node::Kind::kInt:
      return {"integer", "null"};
    case Node::Kind::kList:
      return {"array", "null"};
    case Node::Kind::kMap:
      return {"object", "null"};
    default:
      return {"string", "number", "boolean", "null"};
  }
}

}  // namespace

Shape ShapeOf(absl::FunctionRef<void(const Cursor&)> read) {
  // Kubernetes' affinity is the deepest setting.
  constexpr int kMostRounds = 24;
  Shape shape;
  Node tried;
  for (int round = 0; round < kMostRounds; ++round) {
    Node tree = TrialTreeOf(shape);
    if (tree == std::exchange(tried, tree)) break;
    Report unheard(/*capacity=*/0);
    Cursor root(tree, "", unheard);
    root.Record(shape);
    read(root);
  }
  return shape;
}

Node JsonSchemaOf(const Shape& shape) {
  Node schema = Node::Map();
  if (shape.takes_only_that) schema.Add("type", Node::StringList(JsonTypesOf(shape.kind)));
  if (!shape.values.empty()) schema.Add("enum", Node::StringList(shape.values)).Append(Node());
  if (shape.is_closed) schema.Add("additionalProperties", Node::Bool(false));
  for (const auto& [key, entry] : shape.below) {
    Node part = JsonSchemaOf(*entry);
    if (key.empty()) {
      schema.Add("items", std::move(part));
    } else if (key != Shape::kAnyKey) {
      schema.At("properties").Add(key, std::move(part));
    } else if (!shape.is_closed && !part.empty()) {
      schema.Add("additionalProperties", std::move(part));
    }
  }
  // Where the reader takes a mapping or a list of them, the list has the same keys.
  if (!shape.takes_only_that && !shape.is_closed && schema.Find("properties") != nullptr &&
      schema.Find("items") == nullptr) {
    Node items;
    items.Add("properties", *schema.Find("properties"));
    if (shape.kind == Node::Kind::kMap &&
        absl::c_all_of(shape.below, [](const auto& each) { return each.second->below.empty(); }))
      schema.Add("items", std::move(items));
  }
  return schema;
}

}  // namespace jobglot::document
