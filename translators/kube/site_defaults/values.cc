#include "translators/kube/site_defaults/values.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::site_defaults {
namespace {

using document::Cursor;
using document::Node;

bool ExpectScalar(const Cursor& value) {
  return value && (value.node().is_scalar() || value.Expect(Node::Kind::kString));
}

void CheckChoice(const Cursor& place, absl::string_view what, absl::string_view text,
                 absl::Span<const absl::string_view> choices) {
  if (absl::c_linear_search(choices, text)) return;
  place.Add(Code::kInvalidValue, absl::StrCat(Quoted(text), " is no ", what),
            ListNames(text, choices));
}

void CheckToleration(const Cursor& place, const Node& toleration) {
  const absl::string_view key = toleration.TextAt("key");
  const absl::string_view operation = toleration.TextAt("operator");
  const absl::string_view value = toleration.TextAt("value");
  const absl::string_view effect = toleration.TextAt("effect");
  if (!operation.empty()) CheckChoice(place, "operator", operation, {"Equal", "Exists"});
  if (!effect.empty()) {
    CheckChoice(place, "effect", effect, {"NoSchedule", "PreferNoSchedule", "NoExecute"});
  }
  if (!key.empty() || operation != "Exists") {
    CheckText(place, key, {pod::IsQualifiedName, "a taint's key", pod::kLabelRule});
  }
  CheckText(place, value, {pod::IsLabelValue, "a taint's value", pod::kLabelRule});
  if (operation == "Exists" && !value.empty()) {
    place.Add(Code::kConflict, "a toleration for any value cannot name one", "remove the value");
  }
  if (toleration.Find("tolerationSeconds") != nullptr && effect != "NoExecute") {
    place.Add(Code::kConflict, "Kubernetes takes tolerationSeconds only with the effect NoExecute",
              "set that effect");
  }
}

void CheckRequirement(const Cursor& place, const Node& requirement) {
  const absl::string_view operation = requirement.TextAt("operator");
  CheckText(place, requirement.TextAt("key"),
            {pod::IsQualifiedName, "a label's key", pod::kLabelRule});
  CheckChoice(place, "operator", operation, {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
  const bool has_values = !Below(requirement, {"values"}).empty();
  if (has_values != absl::StrContains(operation, "Exist")) return;
  place.Add(Code::kInvalidValue, "the values do not fit the operator",
            "give values, except for Exists and DoesNotExist");
}

Node FieldValueOf(const Cursor& entry, const pod::SchemaField& field) {
  if (field.form == pod::SchemaField::Form::kOne) return ApiValueOf(entry, field.type);
  if (field.form == pod::SchemaField::Form::kList) {
    Node list = Node::List();
    for (const Cursor& item : ItemsOf(entry)) list.Append(ApiValueOf(item, field.type));
    return list;
  }
  Node map = Node::Map();
  for (const Cursor& each : EntriesOf(entry))
    map.Set(each.node().key(), ApiValueOf(each, field.type));
  return map;
}

Node ScalarOf(const Cursor& value, absl::string_view type) {
  if (type == "string") return Node::String(ExpectScalar(value) ? value.node().text() : "");
  if (type != "integer" && type != "boolean") return value.node();
  const Node::Kind kind = type == "integer" ? Node::Kind::kInt : Node::Kind::kBool;
  const Node plain = Node::Plain(value.node().text());
  if (plain.kind() != kind) value.Expect(kind);
  return Node::Plain(plain.CanonicalText());
}

}  // namespace

void CheckText(const Cursor& place, absl::string_view text, const TextRule& rule) {
  if (rule.holds(text)) return;
  place.Add(Code::kInvalidValue, absl::StrCat(Quoted(text), " cannot be ", rule.what),
            std::string(rule.hint));
}

std::optional<std::string> TextOf(const Cursor& value, const TextRule& rule) {
  if (!ExpectScalar(value) || value.node().text().empty()) return std::nullopt;
  CheckText(value, value.node().text(), rule);
  return value.node().text();
}

std::vector<Cursor> ItemsOf(const Cursor& value) {
  if (!value) return {};
  return value.node().is_list() ? value.Children() : std::vector<Cursor>{value};
}

std::vector<Cursor> EntriesOf(const Cursor& value) {
  std::vector<Cursor> entries;
  for (const Cursor& item : ItemsOf(value)) {
    if (!item.Expect(Node::Kind::kMap)) continue;
    for (Cursor& entry : item.Children()) entries.push_back(std::move(entry));
  }
  return entries;
}

TextMap TextMapOf(const Cursor& value, const TextRule& keys, const TextRule* values) {
  TextMap map;
  for (const Cursor& entry : EntriesOf(value)) {
    if (!ExpectScalar(entry)) continue;
    const std::string text = entry.node().is_null() ? "" : entry.node().text();
    CheckText(entry, entry.node().key(), keys);
    if (values != nullptr) CheckText(entry, text, *values);
    map[entry.node().key()] = text;
  }
  return map;
}

std::optional<std::string> AmountOf(const Cursor& value) {
  if (!ExpectScalar(value) || value.node().text().empty()) return std::nullopt;
  const std::string text = value.node().CanonicalText();
  const absl::StatusOr<Quantity> amount = ParseUnits(text);
  if (amount.ok()) return amount->value == 0 ? "" : text;
  value.Add(Code::kInvalidValue, std::string(amount.status().message()),
            "write an amount such as 500m or 2Gi");
  return std::nullopt;
}

std::optional<int64_t> SecondsOf(const Cursor& value) {
  if (!ExpectScalar(value)) return std::nullopt;
  // In Go, a bare number counts nanoseconds.
  const std::string text =
      absl::StrCat(value.node().CanonicalText(), value.node().is_number() ? "ns" : "");
  absl::Duration duration;
  if (absl::ParseDuration(text, &duration) && duration <= absl::Hours(24 * 365) &&
      (duration == absl::ZeroDuration() || duration >= absl::Seconds(1))) {
    return absl::ToInt64Seconds(absl::Ceil(duration, absl::Seconds(1)));
  }
  value.Add(Code::kInvalidValue,
            absl::StrCat(Quoted(text), " is not a duration between a second and a year"),
            "write it like 90s or 1h30m");
  return std::nullopt;
}

Node ApiValueOf(const Cursor& value, absl::string_view type) {
  if (!value) return {};
  if (absl::ascii_islower(type.front())) return ScalarOf(value, type);
  const absl::Span<const pod::SchemaField> fields = pod::FieldsOf(type);
  std::vector<absl::string_view> names;
  for (const pod::SchemaField& each : fields) names.push_back(each.name);
  value.OfferKeys(names);
  const int errors = value.report().error_count();
  Node out = Node::Map();
  for (const Cursor& entry : EntriesOf(value)) {
    const std::string& key = entry.node().key();
    const auto* field = absl::c_find_if(
        fields, [&](const auto& each) { return absl::EqualsIgnoreCase(each.name, key); });
    if (field == fields.end()) {
      entry.Add(Code::kUnknownField, absl::StrCat("a ", type, " has no field ", Quoted(key)),
                SuggestName(key, names));
    } else if (!entry.node().is_null() && entry.node() != Node::String("")) {
      out.Set(field->name, FieldValueOf(entry, *field));
    }
  }
  if (value.report().error_count() > errors) return out;
  if (type == "Toleration") CheckToleration(value, out);
  if (type == "NodeSelectorRequirement") CheckRequirement(value, out);
  return out;
}

Nodes TolerationsOf(const Cursor& value) {
  Nodes tolerations;
  for (const Cursor& item : ItemsOf(value)) {
    Node& toleration = tolerations.emplace_back(ApiValueOf(item, "Toleration"));
    if (toleration.TextAt("operator") == "Equal") toleration.Erase("operator");
  }
  return tolerations;
}

}  // namespace jobglot::site_defaults
