#include "support/field_count.h"

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace jobglot::support {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::internal::WireFormatLite;

// Null if the type lacks it.
const FieldDescriptor* FieldAt(const google::protobuf::Descriptor* type, uint32_t tag) {
  return type == nullptr ? nullptr
                         : type->FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
}

// A single number has its place in its message already.
bool TakesMemory(const FieldDescriptor* field, WireFormatLite::WireType wire_type) {
  if (field == nullptr || field->is_repeated() || wire_type != WireFormatLite::WIRETYPE_VARINT)
    return true;
  return WireFormatLite::WireTypeForFieldType(
             static_cast<WireFormatLite::FieldType>(field->type())) != wire_type;
}

// Stops early when the count runs out, and at anything malformed, which the parser then refuses.
bool CountDownFields(google::protobuf::io::CodedInputStream& input,
                     const google::protobuf::Descriptor* type, int64_t& left) {
  while (const uint32_t tag = input.ReadTag()) {
    const FieldDescriptor* field = FieldAt(type, tag);
    const WireFormatLite::WireType wire_type = WireFormatLite::GetTagWireType(tag);
    if (TakesMemory(field, wire_type) && --left < 0) return false;
    int size = 0;
    if (wire_type == WireFormatLite::WIRETYPE_END_GROUP) return true;
    if (wire_type == WireFormatLite::WIRETYPE_START_GROUP) {
      if (!input.IncrementRecursionDepth() || !CountDownFields(input, nullptr, left)) return false;
      input.DecrementRecursionDepth();
    } else if (field == nullptr || field->message_type() == nullptr ||
               wire_type != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
      if (!WireFormatLite::SkipField(&input, tag)) return false;
    } else {
      if (!input.ReadVarintSizeAsInt(&size) || !input.IncrementRecursionDepth()) return false;
      const auto outer = input.PushLimit(size);
      if (!CountDownFields(input, field->message_type(), left)) return false;
      input.PopLimit(outer);
      input.DecrementRecursionDepth();
    }
  }
  return true;
}

}  // namespace

bool HasMoreFields(google::protobuf::io::ZeroCopyInputStream& bytes,
                   const google::protobuf::Descriptor* type, int64_t most) {
  google::protobuf::io::CodedInputStream input(&bytes);
  CountDownFields(input, type, most);
  return most < 0;
}

}  // namespace jobglot::support
