#include <algorithm>
#include <vector>

#include "absl/strings/escaping.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/util/time_util.h"
#include "translators/document/bind.h"
#include "translators/document/struct.h"

namespace jobglot::document {
namespace {

namespace protobuf = google::protobuf;

// The field's value, or with an index its item.
Node ValueOfField(const protobuf::Message& message, const protobuf::FieldDescriptor& field,
                  int index = -1) {
  using protobuf::FieldDescriptor;
  using protobuf::Reflection;
  const Reflection& reflection = *message.GetReflection();
  const auto get = [&](auto single, auto repeated) {
    return index < 0 ? (reflection.*single)(message, &field)
                     : (reflection.*repeated)(message, &field, index);
  };
  switch (field.cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return FromMessage(index < 0 ? reflection.GetMessage(message, &field)
                                   : reflection.GetRepeatedMessage(message, &field, index));
    case FieldDescriptor::CPPTYPE_STRING: {
      const std::string text = get(&Reflection::GetString, &Reflection::GetRepeatedString);
      return Node::String(field.type() == FieldDescriptor::TYPE_BYTES ? absl::Base64Escape(text)
                                                                      : text);
    }
    case FieldDescriptor::CPPTYPE_ENUM:
      return Node::String(get(&Reflection::GetEnum, &Reflection::GetRepeatedEnum)->name());
    case FieldDescriptor::CPPTYPE_BOOL:
      return Node::Bool(get(&Reflection::GetBool, &Reflection::GetRepeatedBool));
    case FieldDescriptor::CPPTYPE_INT32:
      return Node::Int(get(&Reflection::GetInt32, &Reflection::GetRepeatedInt32));
    case FieldDescriptor::CPPTYPE_INT64:
      return Node::Int(get(&Reflection::GetInt64, &Reflection::GetRepeatedInt64));
    default:
      return {};  // Jobglot's messages have no other types, and the conformance suite keeps it so.
  }
}

Node ItemsOfField(const protobuf::Message& message, const protobuf::FieldDescriptor& field) {
  const protobuf::Reflection& reflection = *message.GetReflection();
  Node items = field.is_map() ? Node::Map() : Node::List();
  for (int i = 0, size = reflection.FieldSize(message, &field); i < size; ++i) {
    if (field.is_map()) {
      const protobuf::Message& entry = reflection.GetRepeatedMessage(message, &field, i);
      items.Add(ValueOfField(entry, *field.message_type()->map_key()).text(),
                ValueOfField(entry, *field.message_type()->map_value()));
    } else {
      items.Append(ValueOfField(message, field, i));
    }
  }
  if (field.is_map()) {
    std::sort(items.children().begin(), items.children().end(),
              [](const Node& a, const Node& b) { return a.key() < b.key(); });
  }
  return items;
}

}  // namespace

Node FromMessage(const protobuf::Message& message) {
  if (message.GetDescriptor() == protobuf::Struct::descriptor()) {
    return FromStruct(static_cast<const protobuf::Struct&>(message));
  }
  if (message.GetDescriptor() == protobuf::Duration::descriptor()) {
    return Node::String(
        protobuf::util::TimeUtil::ToString(static_cast<const protobuf::Duration&>(message)));
  }
  std::vector<const protobuf::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  std::sort(fields.begin(), fields.end(), [](auto* a, auto* b) { return a->index() < b->index(); });
  Node map = Node::Map();
  for (const protobuf::FieldDescriptor* field : fields) {
    map.Add(field->name(),
            field->is_repeated() ? ItemsOfField(message, *field) : ValueOfField(message, *field));
  }
  return map;
}

}  // namespace jobglot::document
