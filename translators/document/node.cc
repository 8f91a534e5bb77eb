#include "translators/document/node.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/quantity.h"
#include "translators/core/row_index.h"

namespace jobglot::document {
namespace {

struct TypedValue {
  Node::Kind kind;
  int64_t bits = 0;
};

struct TypedWord {
  absl::string_view text;
  TypedValue value;
};

constexpr TypedValue kNullValue = {Node::Kind::kNull};
constexpr TypedValue kTrueValue = {Node::Kind::kBool, 1};
constexpr TypedValue kFalseValue = {Node::Kind::kBool, 0};
constexpr TypedValue kNanValue = {Node::Kind::kFloat,
                                  std::bit_cast<int64_t>(std::numeric_limits<double>::quiet_NaN())};

constexpr auto kPlainWords = std::to_array<TypedWord>(
    {{"~", kNullValue},      {"null", kNullValue},   {"Null", kNullValue}, {"NULL", kNullValue},
     {"y", kTrueValue},      {"Y", kTrueValue},      {"yes", kTrueValue},  {"Yes", kTrueValue},
     {"YES", kTrueValue},    {"on", kTrueValue},     {"On", kTrueValue},   {"ON", kTrueValue},
     {"true", kTrueValue},   {"True", kTrueValue},   {"TRUE", kTrueValue}, {"n", kFalseValue},
     {"N", kFalseValue},     {"no", kFalseValue},    {"No", kFalseValue},  {"NO", kFalseValue},
     {"off", kFalseValue},   {"Off", kFalseValue},   {"OFF", kFalseValue}, {"false", kFalseValue},
     {"False", kFalseValue}, {"FALSE", kFalseValue}, {".nan", kNanValue},  {".NaN", kNanValue},
     {".NAN", kNanValue}});

std::optional<int64_t> IntegerIn(absl::string_view digits, bool negative) {
  int base = 10;
  if (digits.size() > 1 && digits[0] == '0') {
    const char mark = absl::ascii_tolower(digits[1]);
    base = mark == 'x' ? 16 : 8;
    if (mark == 'b') base = 2;
    if (base != 8 || mark == 'o') digits.remove_prefix(2);
  }
  uint64_t size = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), size, base);
  const uint64_t largest = uint64_t{std::numeric_limits<int64_t>::max()} + (negative ? 1 : 0);
  if (error != std::errc() || end != digits.end() || size > largest) return std::nullopt;
  return static_cast<int64_t>(negative ? 0 - size : size);
}

std::optional<double> FloatIn(absl::string_view digits) {
  if (digits == ".inf" || digits == ".Inf" || digits == ".INF")
    return std::numeric_limits<double>::infinity();
  if (digits.empty() || (!absl::ascii_isdigit(digits[0]) && digits[0] != '.')) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  return error == std::errc() && end == digits.end() ? std::optional(value) : std::nullopt;
}

std::string FloatText(double value) {
  if (std::isnan(value)) return ".nan";
  if (std::isinf(value)) return value > 0 ? ".inf" : "-.inf";
  std::array<char, 32> buffer{};
  std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
  // YAML 1.1 takes an exponent only after a decimal point.
  const size_t exponent = text.find('e');
  if (exponent != std::string::npos && !absl::StrContains(text, '.')) text.insert(exponent, ".0");
  return text;
}

TypedValue TypeOfPlain(absl::string_view text) {
  using enum Node::Kind;
  if (text.empty()) return {kNull};
  static constexpr RowIndex kIndex(kPlainWords, &TypedWord::text);
  TypedValue value = {kString};
  kIndex.ForEach(text, [&](const TypedWord& word) { value = word.value; });
  static constexpr CharSet kStartsNumber("0123456789+-.");
  if (value.kind != kString || !kStartsNumber.Has(text[0])) return value;
  std::string compact(text);
  std::erase(compact, '_');
  absl::string_view digits = compact;
  const bool negative = absl::ConsumePrefix(&digits, "-");
  if (!negative) absl::ConsumePrefix(&digits, "+");
  if (const auto integer = IntegerIn(digits, negative)) return {kInt, *integer};
  if (const auto real = FloatIn(digits))
    return {kFloat, std::bit_cast<int64_t>(negative ? -*real : *real)};
  return {kString};
}

}  // namespace

Node::Node(absl::string_view key, Node&& value)
    : kind_(value.kind_),
      taken_(value.taken_),
      literal_block_(value.literal_block_),
      on_one_line_(value.on_one_line_),
      may_be_text_(value.may_be_text_),
      line_(value.line_),
      integer_(value.integer_),
      key_(key.data(), key.size()),
      text_(std::move(value.text_)),
      children_(std::move(value.children_)) {}

Node Node::Bool(bool value) {
  Node node(Kind::kBool, value ? "true" : "false");
  node.integer_ = value ? 1 : 0;
  return node;
}

Node Node::Int(int64_t value) {
  Node node(Kind::kInt, absl::AlphaNum(value).Piece());
  node.integer_ = value;
  return node;
}

Node Node::Float(double value) {
  Node node(Kind::kFloat, FloatText(value));
  node.integer_ = std::bit_cast<int64_t>(value);
  return node;
}

Node Node::Millis(int64_t millis) {
  return millis % kMilli == 0 ? Int(millis / kMilli) : Float(static_cast<double>(millis) / kMilli);
}

Node Node::Plain(absl::string_view text) {
  Node node;
  node.BecomePlain(text);
  return node;
}

void Node::BecomePlain(absl::string_view text) {
  BecomeString(text);
  const TypedValue typed = TypeOfPlain(text);
  kind_ = typed.kind;
  integer_ = typed.bits;
}

std::string Node::CanonicalText() const {
  switch (kind_) {
    case Kind::kNull:
      return "null";
    case Kind::kBool:
      return as_bool() ? "true" : "false";
    case Kind::kInt:
      return absl::StrCat(integer_);
    case Kind::kFloat:
      return FloatText(as_double());
    default:
      return text_;
  }
}

double Node::as_double() const {
  return kind_ == Kind::kFloat ? std::bit_cast<double>(integer_) : static_cast<double>(integer_);
}

const Node* Node::Find(absl::string_view key) const {
  if (!is_map()) return nullptr;
  for (const Node& child : children_) {
    if (child.key_ == key) return &child;
  }
  return nullptr;
}

absl::string_view Node::TextAt(absl::string_view key) const {
  const Node* child = Find(key);
  // Never a null pointer, which absl::StrJoin would pass to memcpy.
  return child == nullptr || child->is_null() ? absl::string_view("") : child->text_;
}

void Node::Grow() {
  // Most collections are small, and growing from one would move each child several times. A long
  // one would move megabytes each time, while room that is never touched costs nothing.
  constexpr size_t kFirst = 4;
  constexpr size_t kLong = 1024;
  const size_t size = children_.size();
  children_.reserve(std::max(kFirst, size * (size < kLong ? 2 : 8)));
}

Node& Node::Add(absl::string_view key) {
  MakeRoom(Kind::kMap);
  Node& entry = children_.emplace_back();
  entry.key_.append(key.data(), key.size());
  return entry;
}

Node& Node::Push(Kind collection, absl::string_view key, Node&& value) {
  MakeRoom(collection);
  return children_.emplace_back(key, std::move(value));
}

Node& Node::Push(Kind collection, absl::string_view key, absl::string_view value) {
  MakeRoom(collection);
  return children_.emplace_back(key, value);
}

Node& Node::Set(absl::string_view key, Node value) {
  Node* present = Find(key);
  if (present == nullptr) return Add(key, std::move(value));
  value.set_key(key);
  return *present = std::move(value);
}

Node& Node::At(absl::string_view key) {
  if (Node* present = Find(key)) return *present;
  return Add(key);
}

bool Node::Erase(absl::string_view key) {
  const Node* present = Find(key);
  if (present != nullptr) children_.erase(children_.begin() + (present - children_.data()));
  return present != nullptr;
}

bool operator==(const Node& a, const Node& b) {
  if (a.kind_ != b.kind_) return a.is_number() && b.is_number() && a.as_double() == b.as_double();
  if (a.is_string()) return a.text_ == b.text_;
  if (a.is_scalar()) return a.integer_ == b.integer_;
  if (a.children_.size() != b.children_.size()) return false;
  const auto same_key = [](const Node& x, const Node& y) { return x.key_ == y.key_; };
  if (a.is_list() || absl::c_equal(a.children_, b.children_, same_key))
    return a.children_ == b.children_;
  const auto by_key = [](const Node& map) {
    std::vector<const Node*> entries;
    entries.reserve(map.children_.size());
    for (const Node& entry : map.children_) entries.push_back(&entry);
    std::sort(entries.begin(), entries.end(), [](auto* x, auto* y) { return x->key_ < y->key_; });
    return entries;
  };
  const std::vector<const Node*> left = by_key(a);
  return std::equal(left.begin(), left.end(), by_key(b).begin(),
                    [](auto* x, auto* y) { return x->key_ == y->key_ && *x == *y; });
}

const Node& Below(const Node& start, std::initializer_list<absl::string_view> path) {
  static const Node* const kNothing = new Node();
  const Node* node = &start;
  for (const absl::string_view key : path) {
    node = node->Find(key);
    if (node == nullptr) return *kNothing;
  }
  return *node;
}

absl::string_view Describe(Node::Kind kind) {
  static constexpr auto kDescriptions = std::to_array<absl::string_view>(
      {"nothing", "true or false", "a whole number", "a number", "text", "a list", "a mapping"});
  return kDescriptions.at(static_cast<size_t>(kind));
}

}  // namespace jobglot::document
