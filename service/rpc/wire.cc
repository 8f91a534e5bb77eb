#include "service/rpc/wire.h"

#include "absl/strings/str_cat.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/wire_format_lite.h"
#include "grpc/slice.h"
#include "grpcpp/support/proto_buffer_reader.h"

namespace jobglot::service {
namespace {

using google::protobuf::internal::WireFormatLite;

// Stops early when the count runs out, and at anything malformed, which the parser then refuses.
bool CountDownFields(google::protobuf::io::CodedInputStream& input,
                     const google::protobuf::Descriptor* type, int64_t& left) {
  while (const uint32_t tag = input.ReadTag()) {
    if (--left < 0) return false;
    const auto* field =
        type == nullptr ? nullptr : type->FindFieldByNumber(WireFormatLite::GetTagFieldNumber(tag));
    const WireFormatLite::WireType wire_type = WireFormatLite::GetTagWireType(tag);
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

bool HasTooManyFields(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor* type,
                      int64_t most) {
  if (static_cast<int64_t>(bytes.Length()) / 2 <= most) return false;
  grpc::ProtoBufferReader reader(&bytes);
  google::protobuf::io::CodedInputStream input(&reader);
  CountDownFields(input, type, most);
  return most < 0;
}

}  // namespace

absl::Status ParseRequest(const grpc::ByteBuffer& bytes, int64_t most_fields,
                          google::protobuf::Message& request) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the reader asks for more than it needs.
  auto& readable = const_cast<grpc::ByteBuffer&>(bytes);
  if (HasTooManyFields(readable, request.GetDescriptor(), most_fields)) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request has more fields than the limit of ", most_fields,
                     " (keep large data out of the job, and send fewer jobs in a call)"));
  }
  grpc::ProtoBufferReader reader(&readable);
  if (reader.status().ok() && request.ParseFromZeroCopyStream(&reader)) return absl::OkStatus();
  request.Clear();
  return absl::InvalidArgumentError(
      absl::StrCat("the request is no valid ", request.GetDescriptor()->full_name(),
                   " (check that it is not nested too deeply, and that its strings are UTF-8; send "
                   "other text as raw_content)"));
}

grpc::ByteBuffer SerializeResponse(const google::protobuf::Message& response) {
  grpc_slice bytes = grpc_slice_malloc(response.ByteSizeLong());
  response.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(bytes));
  const grpc::Slice owned(bytes, grpc::Slice::STEAL_REF);
  return {&owned, 1};
}

}  // namespace jobglot::service
