#include "translators/document/cursor.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "translators/core/names.h"
#include "translators/document/shape.h"

namespace jobglot::document {
namespace {

// YAML and JSON writers may spell a whole number as 2.0, and kubectl takes that.
bool IsWholeFloat(const Node& node) {
  return node.kind() == Node::Kind::kFloat && std::abs(node.as_double()) < 0x1p53 &&
         node.as_double() == std::trunc(node.as_double());
}

std::optional<Node> RestOf(const Node& node) {
  if (node.taken()) return std::nullopt;
  if (node.empty()) return node;
  Node rest = node.is_map() ? Node::Map() : Node::List();
  rest.set_line(node.line());
  for (const Node& child : node.children()) {
    if (node.is_map() && child.is_null()) continue;
    std::optional<Node> kept = RestOf(child);
    if (!kept) continue;
    if (node.is_map()) {
      rest.Add(child.key(), *std::move(kept));
    } else {
      rest.Append(*std::move(kept));
    }
  }
  return rest.empty() ? std::nullopt : std::optional(std::move(rest));
}

}  // namespace

void ReportWrongType(const Node& node, Node::Kind wanted, const Place& place, Report& report) {
  std::string hint = absl::StrCat("give ", Describe(wanted));
  if (wanted == Node::Kind::kString && node.is_scalar()) {
    hint = "put the value in quotes";
  } else if (wanted == Node::Kind::kList) {
    hint = "start each item with \"- \", or put the items in brackets";
  } else if (wanted == Node::Kind::kMap) {
    hint = "write \"key: value\" entries, indented below it";
  } else if (node.is_string() && Node::Plain(node.text()).kind() == wanted) {
    hint = "remove the quotes";
  }
  report.AddAt(Code::kWrongType, place,
               absl::StrCat("expected ", Describe(wanted), ", but found ", Describe(node.kind())),
               std::move(hint));
}

Cursor Cursor::Below(Node* node, absl::string_view key, std::string path) const {
  Cursor below(*report_, origins_);
  below.path_ = std::move(path);
  below.field_ = field_;
  below.line_ = node == nullptr ? line_ : node->line();
  below.node_ = node;
  if (shape_ != nullptr) below.shape_ = &shape_->At(key);
  return below;
}

Shape* Cursor::Demand(absl::string_view key, Node::Kind kind) const {
  if (shape_ == nullptr) return nullptr;
  Shape& entry = shape_->At(key);
  entry.kind = kind;
  entry.takes_only_that = true;
  return &entry;
}

void Cursor::OfferKeys(absl::Span<const absl::string_view> keys) const {
  for (size_t i = 0; shape_ != nullptr && i < keys.size(); ++i) shape_->At(keys[i]);
}

void Cursor::OfferValues(absl::Span<const absl::string_view> values) const {
  if (shape_ != nullptr) shape_->values.insert(values.begin(), values.end());
}

Cursor Cursor::For(std::string field) const {
  Cursor same = *this;
  if (origins_ != nullptr) origins_->Record(field, place());
  same.field_ = std::move(field);
  return same;
}

Cursor Cursor::At(absl::string_view key) const {
  Cursor child = Below(node_ == nullptr ? nullptr : node_->Find(key), key, JoinPath(path_, key));
  if (child && child.node_->is_null()) child.node_ = nullptr;
  return child;
}

Cursor Cursor::Map(absl::string_view key) const {
  Demand(key, Node::Kind::kMap);
  Cursor child = At(key);
  if (!child.Expect(Node::Kind::kMap)) child.node_ = nullptr;
  return child;
}

std::vector<Cursor> Cursor::Items(absl::string_view key) const {
  Demand(key, Node::Kind::kList);
  if (node_ == nullptr || node_->Find(key) == nullptr) return {};
  const Cursor list = At(key);
  return list.Expect(Node::Kind::kList) ? list.Children() : std::vector<Cursor>();
}

std::vector<Cursor> Cursor::Children() const {
  std::vector<Cursor> children;
  if (node_ == nullptr) return children;
  if (shape_ != nullptr && node_->is_map()) shape_->At(Shape::kAnyKey);
  children.reserve(node_->children().size());
  for (Node& child : node_->children()) {
    const int index = static_cast<int>(children.size());
    children.push_back(
        Below(&child, child.key(),
              node_->is_map() ? JoinPath(path_, child.key()) : JoinPath(path_, "", index)));
  }
  return children;
}

const Node* Cursor::TakeKind(absl::string_view key, Node::Kind kind,
                             absl::string_view field) const {
  Demand(key, kind);
  Node* child = node_ == nullptr ? nullptr : node_->Find(key);
  if (child == nullptr || child->is_null()) return nullptr;
  if (kind == Node::Kind::kInt && IsWholeFloat(*child)) {
    const int line = child->line();
    child = &node_->Set(key, Node::Int(static_cast<int64_t>(child->as_double())));
    child->set_line(line);
  }
  if (kind == Node::Kind::kString) child->ReadAsText();
  child->set_taken();
  if (child->kind() != kind) {
    ReportWrongType(*child, kind, {JoinPath(path_, key), child->line()}, *report_);
    return nullptr;
  }
  if (!field.empty() && origins_ != nullptr) {
    origins_->Record(Field(field), {JoinPath(path_, key), child->line()});
    if (child->literal_block()) {
      origins_->RecordLines(Field(field), 1, {JoinPath(path_, key), child->line() + 1});
    }
  }
  return child;
}

std::optional<std::string> Cursor::TakeString(absl::string_view key,
                                              absl::string_view field) const {
  const Node* child = TakeKind(key, Node::Kind::kString, field);
  return child == nullptr ? std::nullopt : std::optional(child->text());
}

std::optional<std::string> Cursor::TakeScalar(absl::string_view key,
                                              absl::string_view field) const {
  Demand(key, Node::Kind::kString);
  const Node* child = node_ == nullptr ? nullptr : node_->Find(key);
  if (child == nullptr) return std::nullopt;
  const bool keeps_kind = child->is_scalar() && !child->may_be_text();
  child = TakeKind(key, keeps_kind ? child->kind() : Node::Kind::kString, field);
  return child == nullptr ? std::nullopt : std::optional(child->CanonicalText());
}

std::optional<bool> Cursor::TakeBool(absl::string_view key, absl::string_view field) const {
  const Node* child = TakeKind(key, Node::Kind::kBool, field);
  return child == nullptr ? std::nullopt : std::optional(child->as_bool());
}

std::optional<int64_t> Cursor::TakeInt(absl::string_view key, absl::string_view field) const {
  const Node* child = TakeKind(key, Node::Kind::kInt, field);
  return child == nullptr ? std::nullopt : std::optional(child->as_int());
}

std::optional<int32_t> Cursor::TakeInt32(absl::string_view key, absl::string_view field) const {
  const std::optional<int64_t> value = TakeInt(key, field);
  if (!value) return std::nullopt;
  if (std::in_range<int32_t>(*value)) return static_cast<int32_t>(*value);
  At(key).Add(Code::kInvalidValue, absl::StrCat(*value, " is out of range"),
              "use at most 2147483647");
  return std::nullopt;
}

std::vector<std::string> Cursor::TakeStrings(absl::string_view key, absl::string_view field) const {
  std::vector<std::string> strings;
  if (Shape* list = Demand(key, Node::Kind::kList)) list->At("").kind = Node::Kind::kString;
  if (TakeKind(key, Node::Kind::kList, field) == nullptr) return strings;
  Node* list = node_->Find(key);
  for (int i = 0; i < std::ssize(list->children()); ++i) {
    Node& item = list->children()[i];
    item.ReadAsText();
    if (!item.is_string()) {
      ReportWrongType(item, Node::Kind::kString, {JoinPath(path_, key, i), item.line()}, *report_);
      continue;
    }
    strings.push_back(item.text());
    if (item.literal_block() && !field.empty() && origins_ != nullptr) {
      origins_->RecordLines(JoinPath(field_, field, i), 1,
                            {JoinPath(path_, key, i), item.line() + 1});
    }
  }
  return strings;
}

std::vector<std::pair<std::string, std::string>> Cursor::TakeStringMap(
    absl::string_view key, absl::string_view field) const {
  std::vector<std::pair<std::string, std::string>> entries;
  if (TakeKind(key, Node::Kind::kMap, field) == nullptr) return entries;
  for (const Cursor& entry : At(key).Children()) {
    const Node& value = entry.node();
    // Go reads null into a map of strings as the empty string.
    if (!value.is_null() && !entry.Expect(Node::Kind::kString)) continue;
    entries.emplace_back(value.key(), value.is_null() ? "" : value.text());
    if (!field.empty()) entry.Take(JoinPath(field, value.key()));
  }
  return entries;
}

void Cursor::Take(absl::string_view field) const {
  if (node_ == nullptr) return;
  node_->set_taken();
  if (!field.empty() && origins_ != nullptr) origins_->Record(Field(field), place());
}

void Cursor::Add(Finding finding, std::string message, std::string hint) const {
  report_->AddAt(finding, place(), std::move(message), std::move(hint));
}

bool Cursor::Expect(Node::Kind kind) const {
  if (shape_ != nullptr) shape_->kind = kind;
  if (node_ == nullptr) return false;
  if (kind == Node::Kind::kString) node_->ReadAsText();
  if (node_->kind() == kind) return true;
  // Taking it keeps the fault from being reported twice.
  if (!node_->taken()) ReportWrongType(*node_, kind, place(), *report_);
  node_->set_taken();
  return false;
}

void Cursor::RefuseUnknown(absl::Span<const absl::string_view> known) const {
  OfferKeys(known);
  if (shape_ != nullptr) shape_->is_closed = true;
  if (node_ == nullptr || !node_->is_map()) return;
  for (const Node& entry : node_->children()) {
    if (std::find(known.begin(), known.end(), entry.key()) != known.end()) continue;
    report_->AddAt(Code::kUnknownField, {JoinPath(path_, entry.key()), entry.line()},
                   absl::StrCat("there is no field ", Quoted(entry.key()), " here"),
                   SuggestName(entry.key(), known));
  }
}

std::optional<Node> Cursor::Rest() const {
  return node_ == nullptr ? std::nullopt : RestOf(*node_);
}

}  // namespace jobglot::document
