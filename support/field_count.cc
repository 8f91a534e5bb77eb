#include "support/field_count.h"

#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"

namespace jobglot::support {
namespace {

using google::protobuf::internal::WireFormatLite;

// Null unless the field is a message, and is sent as one.
const google::protobuf::Descriptor* MessageTypeAt(const google::protobuf::Descriptor* type,
                                                  uint32_t tag) {
  if (type == nullptr ||
      WireFormatLite::GetTagWireType(tag) != WireFormatLite::WIRETYPE_LENGTH_DELIMITED) {
    return nullptr;
  }
  const auto* field = type->FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
  return field == nullptr ? nullptr : field->message_type();
}

// Stops early when the count runs out, and at anything malformed, which the parser then refuses.
bool CountDownFields(google::protobuf::io::CodedInputStream& input,
                     const google::protobuf::Descriptor* type, int64_t& left) {
  while (const uint32_t tag = input.ReadTag()) {
    if (--left < 0) return false;
    const google::protobuf::Descriptor* inner = MessageTypeAt(type, tag);
    const WireFormatLite::WireType wire_type = WireFormatLite::GetTagWireType(tag);
    int size = 0;
    if (wire_type == WireFormatLite::WIRETYPE_END_GROUP) return true;
    if (wire_type == WireFormatLite::WIRETYPE_START_GROUP) {
      if (!input.IncrementRecursionDepth() || !CountDownFields(input, nullptr, left)) return false;
      input.DecrementRecursionDepth();
    } else if (inner == nullptr) {
      if (!WireFormatLite::SkipField(&input, tag)) return false;
    } else {
      if (!input.ReadVarintSizeAsInt(&size) || !input.IncrementRecursionDepth()) return false;
      const auto outer = input.PushLimit(size);
      if (!CountDownFields(input, inner, left)) return false;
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
