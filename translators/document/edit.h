// Finds and removes parts of a tree. Unlike Node::At, these never add a key that is missing.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_EDIT_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_EDIT_H_

#include <initializer_list>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "translators/document/node.h"

namespace jobglot::document {

// The node at the end of these keys. Null if any of them is missing, or has a null value.
inline Node* NodeAt(Node& root, std::initializer_list<absl::string_view> path) {
  Node* node = &root;
  for (const absl::string_view key : path) {
    node = node->Find(key);
    if (node == nullptr || node->is_null()) return nullptr;
  }
  return node;
}

// The whole number at the end of these keys, or zero if there is none.
inline int64_t IntegerAt(const Node& root, std::initializer_list<absl::string_view> path) {
  const Node& node = Below(root, path);
  return node.kind() == Node::Kind::kInt ? node.as_int() : 0;
}

// The items or entries at `key`, if there are any.
inline absl::Span<Node> ChildrenAt(Node& map, absl::string_view key) {
  Node* found = map.Find(key);
  return found == nullptr ? absl::Span<Node>() : absl::MakeSpan(found->children());
}

// Removes the entry at `key` if it has no items or entries.
inline void EraseIfEmpty(Node& map, absl::string_view key) {
  if (ChildrenAt(map, key).empty()) map.Erase(key);
}

// Removes the items or entries at `key` that `test` accepts, and the key itself if none is left.
template <typename Test>
void EraseChildren(Node& map, absl::string_view key, const Test& test) {
  if (Node* found = map.Find(key)) std::erase_if(found->children(), test);
  EraseIfEmpty(map, key);
}

// Removes the entry at `key` and returns its value, or a null node.
inline Node Extract(Node& map, absl::string_view key) {
  Node value = Below(map, {key});
  map.Erase(key);
  return value;
}

// Gives the node another value. It keeps its key and its line.
inline void ReplaceValue(Node& node, Node value) {
  value.set_key(node.key());
  value.set_line(node.line());
  node = std::move(value);
}

// Adds to `to` the entries of `from` that have one of these keys.
inline void CopyKeys(const Node& from, std::initializer_list<absl::string_view> keys, Node& to) {
  for (const absl::string_view key : keys) {
    if (const Node* value = from.Find(key)) to.Add(key, *value);
  }
}

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_EDIT_H_
