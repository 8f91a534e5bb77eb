#include "translators/kube/pod/fields.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/names.h"
#include "translators/document/merge.h"

namespace jobglot::pod {

using document::Cursor;
using document::Node;

std::string TakeText(const Cursor& parent, absl::string_view key, absl::string_view field) {
  return parent.TakeString(key, field).value_or("");
}

std::string TakeRequired(const Cursor& parent, absl::string_view key, absl::string_view field) {
  const int errors = parent.report().error_count();
  std::string text = TakeText(parent, key, field);
  if (text.empty() && parent.report().error_count() == errors) {
    parent.At(key).Add(Code::kMissingField, absl::StrCat("Kubernetes requires ", key, " here"),
                       absl::StrCat("add ", key));
  }
  return text;
}

bool Holds(const Cursor& value, const Node& expected) {
  if (!value) return false;
  if (expected.is_scalar()) return value.node() == expected;
  Node stated = value.node();
  document::DropNulls(stated);
  return stated == expected;
}

bool TakeIf(const Cursor& parent, absl::string_view key, const Node& expected,
            absl::string_view field) {
  const Cursor value = parent.At(key);
  if (!Holds(value, expected)) return false;
  value.Take(field);
  return true;
}

int TakeChoice(const Cursor& parent, absl::string_view key,
               absl::Span<const absl::string_view> names, absl::string_view field) {
  const std::string text = TakeText(parent, key, field);
  if (text.empty()) return 0;
  const auto* found = absl::c_find(names, text);
  if (found != names.end()) return static_cast<int>(found - names.begin()) + 1;
  parent.At(key).Add(Code::kInvalidValue, absl::StrCat(key, " cannot be ", Quoted(text), " here"),
                     SuggestName(text, names));
  return 0;
}

std::optional<google::protobuf::Duration> TakeSeconds(const Cursor& parent, absl::string_view key,
                                                      absl::string_view field) {
  const Cursor value = parent.At(key);
  if (!value || value.node().as_int() < 0) return std::nullopt;
  google::protobuf::Duration duration;
  duration.set_seconds(parent.TakeInt(key, field).value_or(0));
  return duration;
}

void TakeEntries(const Cursor& parent, absl::string_view key, absl::string_view field,
                 StringMap& entries) {
  const Cursor map = parent.Map(key);
  if (!map) return;
  for (const Cursor& entry : map.For(parent.Field(field)).Children()) {
    if (!entry || entry.node().taken()) continue;
    entries[entry.node().key()] = entry.node().CanonicalText();
    entry.Take(entry.node().key());
  }
}

Cursor ForItem(const Cursor& item, absl::string_view name, int size) {
  return item.For(JoinPath(item.Field(), name, size - 1));
}

void ExplicitDefault::Add(const Cursor& value) {
  if (value) written_.push_back(value);
  any_implicit_ |= !value;
}

void ExplicitDefault::Finish(absl::string_view spelling, Strings& spellings) const {
  if (any_implicit_ || written_.empty()) return;
  for (const Cursor& value : written_) value.Take();
  spellings.Add(std::string(spelling));
}

void AddText(Node& map, absl::string_view key, absl::string_view value) {
  if (!value.empty()) map.Add(key, value);
}

void AddFlag(Node& map, absl::string_view key, bool value) {
  if (value) map.Add(key, Node::Bool(true));
}

void AddFilled(Node& map, absl::string_view key, Node value) {
  if (!value.empty()) map.Add(key, std::move(value));
}

Node MapOf(absl::string_view key, Node value) {
  Node map = Node::Map();
  map.Add(key, std::move(value));
  return map;
}

Node MapOf(absl::string_view key, absl::string_view value) {
  Node map = Node::Map();
  map.Add(key, value);
  return map;
}

Node MapOf(std::initializer_list<Node> entries) {
  Node map = Node::Map();
  map.children() = entries;
  return map;
}

Node FieldReference(absl::string_view path) {
  Node reference = MapOf("fieldRef", MapOf("fieldPath", path));
  reference.set_on_one_line();
  return reference;
}

}  // namespace jobglot::pod
