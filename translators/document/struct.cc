#include "translators/document/struct.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"

namespace jobglot::document {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;

// Up to here a double holds every whole number.
constexpr int64_t kLargestExact = int64_t{1} << 53;
constexpr double kInt64Bound = 0x1p63;

void FillValue(const Node& node, absl::string_view path, Value& value, Report& report);

void FillStruct(const Node& map, absl::string_view path, Struct& fields, Report& report) {
  for (const Node& entry : map.children()) {
    FillValue(entry, JoinPath(path, entry.key()), (*fields.mutable_fields())[entry.key()], report);
  }
}

void CheckExact(const Node& number, absl::string_view path, Report& report) {
  const double value = number.as_double();
  if (!std::isfinite(value)) {
    report.AddAt(Code::kInvalidValue, {std::string(path), number.line()},
                 absl::StrCat(Quoted(number.text()), " is not a finite number"), "quote it");
  } else if (number.kind() == Node::Kind::kInt && std::abs(value) >= kLargestExact &&
             (value >= kInt64Bound || static_cast<int64_t>(value) != number.as_int())) {
    report.AddAt({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, {std::string(path), number.line()},
                 absl::StrCat(number.text(), " has too many digits to be kept exactly"),
                 "use a number below 2^53, or quote it if the field takes text");
  }
}

void FillValue(const Node& node, absl::string_view path, Value& value, Report& report) {
  if (node.is_map()) {
    FillStruct(node, path, *value.mutable_struct_value(), report);
  } else if (node.is_list()) {
    auto& items = *value.mutable_list_value()->mutable_values();
    for (const Node& item : node.children()) {
      const std::string item_path = JoinPath(path, "", items.size());
      FillValue(item, item_path, *items.Add(), report);
    }
  } else if (node.is_string()) {
    value.set_string_value(node.text());
  } else if (node.is_number()) {
    CheckExact(node, path, report);
    value.set_number_value(node.as_double());
  } else if (node.is_null()) {
    value.set_null_value(google::protobuf::NULL_VALUE);
  } else {
    value.set_bool_value(node.as_bool());
  }
}

}  // namespace

Node FromStruct(const Struct& fields) {
  Node map = Node::Map();
  for (const auto* entry : SortedEntries(fields.fields())) {
    map.Add(entry->first, FromValue(entry->second));
  }
  return map;
}

Node FromValue(const Value& value) {
  switch (value.kind_case()) {
    case Value::kStructValue:
      return FromStruct(value.struct_value());
    case Value::kListValue: {
      Node list = Node::List();
      for (const Value& item : value.list_value().values()) list.Append(FromValue(item));
      return list;
    }
    case Value::kStringValue:
      return Node::String(value.string_value());
    case Value::kBoolValue:
      return Node::Bool(value.bool_value());
    case Value::kNumberValue: {
      const double number = value.number_value();
      // The largest whole numbers round to this as a double.
      if (number == kInt64Bound) return Node::Int(INT64_MAX);
      const bool whole = std::abs(number) <= kInt64Bound && number == std::trunc(number);
      return whole ? Node::Int(static_cast<int64_t>(number)) : Node::Float(number);
    }
    default:
      return {};
  }
}

Node FromStringMap(const google::protobuf::Map<std::string, std::string>& map) {
  Node node = Node::Map();
  for (const auto* entry : SortedEntries(map)) node.Add(entry->first, entry->second);
  return node;
}

Struct ToStruct(const Node& map, absl::string_view path, Report& report) {
  Struct fields;
  FillStruct(map, path, fields, report);
  return fields;
}

void RecordOrigins(const Node& node, const std::string& path, const std::string& field,
                   SourceMap& origins) {
  origins.Record(field, {path, node.line()});
  int index = 0;
  for (const Node& child : node.children()) {
    if (node.is_map()) {
      RecordOrigins(child, JoinPath(path, child.key()), JoinPath(field, child.key()), origins);
    } else {
      RecordOrigins(child, JoinPath(path, "", index), JoinPath(field, "", index), origins);
      ++index;
    }
  }
}

}  // namespace jobglot::document
