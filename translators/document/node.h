// One tree for YAML and JSON.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_NODE_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_NODE_H_

#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"

namespace jobglot::document {

// A mapping keeps its entries in order and finds them by search, which suits the small ones of
// job files. Adding a child invalidates references to its siblings.
class Node {
 public:
  enum class Kind : uint8_t { kNull, kBool, kInt, kFloat, kString, kList, kMap };

  Node() = default;
  // Entries of a mapping. Add makes them in their place, which saves moving their strings.
  Node(absl::string_view key, Node&& value);
  Node(absl::string_view key, absl::string_view value)
      : kind_(Kind::kString), key_(key.data(), key.size()), text_(value.data(), value.size()) {}

  static Node Bool(bool value);
  static Node Int(int64_t value);
  static Node Float(double value);
  // So many thousandths; an integer if that is whole.
  static Node Millis(int64_t millis);
  static Node String(absl::string_view value) { return {Kind::kString, value}; }
  static Node List() { return Node(Kind::kList); }
  static Node Map() { return Node(Kind::kMap); }

  template <typename Strings>
  static Node StringList(const Strings& values) {
    Node list = List();
    list.children_.reserve(values.size());
    for (const auto& value : values)
      list.Push(Kind::kList, absl::string_view(), absl::string_view(value));
    return list;
  }

  // An unquoted YAML scalar, typed as kubectl types it: `no` is a boolean and 0750 is 488.
  static Node Plain(absl::string_view text);

  // For a reader, which fills a null node where it stands. As String, Plain, List and Map.
  void BecomeString(absl::string_view text) {
    kind_ = Kind::kString;
    text_.append(text.data(), text.size());
  }
  void BecomePlain(absl::string_view text);
  void BecomeList() { kind_ = Kind::kList; }
  void BecomeMap() { kind_ = Kind::kMap; }

  Kind kind() const { return kind_; }
  bool is_null() const { return kind_ == Kind::kNull; }
  bool is_string() const { return kind_ == Kind::kString; }
  bool is_number() const { return kind_ == Kind::kInt || kind_ == Kind::kFloat; }
  bool is_list() const { return kind_ == Kind::kList; }
  bool is_map() const { return kind_ == Kind::kMap; }
  bool is_scalar() const { return !is_list() && !is_map(); }

  // A scalar as it was written: "0750" for that integer.
  const std::string& text() const { return text_; }
  // A scalar as JSON spells it, without quotes: "488" for 0750, "true" for `yes`.
  std::string CanonicalText() const;
  bool as_bool() const { return integer_ != 0; }
  int64_t as_int() const { return integer_; }
  double as_double() const;

  // Its key, if the node is an entry of a mapping.
  const std::string& key() const { return key_; }
  void set_key(absl::string_view key) { key_.assign(key.data(), key.size()); }

  // From 1; for an entry, its key's line. Zero if the node was not read from a file.
  int line() const { return line_; }
  void set_line(int line) { line_ = line; }

  // Whether this is a string that was written as a `|` block, so that its lines are the file's.
  bool literal_block() const { return literal_block_; }
  void set_literal_block(bool literal_block) { literal_block_ = literal_block; }

  // Whether YAML shows this small collection on one line, in brackets.
  bool on_one_line() const { return on_one_line_; }
  void set_on_one_line() { on_one_line_ = true; }

  // Whether this is an unquoted number or boolean in one of Jobglot's own files. Where text is
  // expected, it counts as the text that was written: 0123 is "0123", and `no` is "no".
  bool may_be_text() const { return may_be_text_; }
  void set_may_be_text() { may_be_text_ = true; }
  // Makes such a scalar a string. Any other node stays as it is.
  void ReadAsText() {
    if (may_be_text_) kind_ = Kind::kString;
  }

  // Whether a Cursor has consumed the node.
  bool taken() const { return taken_; }
  void set_taken() { taken_ = true; }

  // The items of a list or the entries of a mapping.
  const std::vector<Node>& children() const { return children_; }
  std::vector<Node>& children() { return children_; }
  bool empty() const { return children_.empty(); }

  // Null if this is no mapping or lacks the key.
  const Node* Find(absl::string_view key) const;
  Node* Find(absl::string_view key) { return const_cast<Node*>(std::as_const(*this).Find(key)); }

  // The text of the scalar at `key`, or empty.
  absl::string_view TextAt(absl::string_view key) const;

  // Adds an entry whose key is known to be new. A null node becomes a mapping.
  Node& Add(absl::string_view key, Node&& value) { return Push(Kind::kMap, key, std::move(value)); }
  Node& Add(absl::string_view key, const Node& value) { return Add(key, Node(value)); }
  Node& Add(absl::string_view key, absl::string_view value) { return Push(Kind::kMap, key, value); }

  // The same, with a null value.
  Node& Add(absl::string_view key);

  // Adds or replaces an entry.
  Node& Set(absl::string_view key, Node value);

  // The entry at `key`, added as null if it is missing: node.At("a").At("b").Append(item).
  Node& At(absl::string_view key);

  // Returns whether the key was there.
  bool Erase(absl::string_view key);

  // Adds an item. A null node becomes a list.
  Node& Append(Node&& item) { return Push(Kind::kList, absl::string_view(), std::move(item)); }
  Node& Append(const Node& item) { return Append(Node(item)); }

  // Compares values. Lines, spellings and the order of keys do not count.
  friend bool operator==(const Node& a, const Node& b);

 private:
  explicit Node(Kind kind) : kind_(kind) {}
  Node(Kind kind, absl::string_view text) : kind_(kind), text_(text.data(), text.size()) {}
  // A null node becomes a `collection`.
  Node& Push(Kind collection, absl::string_view key, Node&& value);
  Node& Push(Kind collection, absl::string_view key, absl::string_view value);
  void MakeRoom(Kind collection) {
    if (is_null()) kind_ = collection;
    if (children_.size() == children_.capacity()) Grow();
  }
  void Grow();

  Kind kind_ = Kind::kNull;
  bool taken_ = false;
  bool literal_block_ = false;
  bool on_one_line_ = false;
  bool may_be_text_ = false;
  int line_ = 0;
  int64_t integer_ = 0;  // For a float, its bits.
  std::string key_;
  std::string text_;
  std::vector<Node> children_;
};

// The node at the end of these keys, or a null node if there is none.
const Node& Below(const Node& start, std::initializer_list<absl::string_view> path);

// For messages: "a list", "a whole number".
absl::string_view Describe(Node::Kind kind);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_NODE_H_
