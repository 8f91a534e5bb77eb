#include "service/rpc/wire.h"

#include "absl/strings/str_cat.h"
#include "grpc/slice.h"
#include "grpcpp/support/proto_buffer_reader.h"
#include "support/field_count.h"

namespace jobglot::service {
namespace {

bool HasTooManyFields(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor* type,
                      int64_t most) {
  if (static_cast<int64_t>(bytes.Length()) / 2 <= most) return false;
  grpc::ProtoBufferReader reader(&bytes);
  return support::HasMoreFields(reader, type, most);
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
  grpc_slice bytes = grpc_slice_malloc(response.GetCachedSize());
  response.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(bytes));
  const grpc::Slice owned(bytes, grpc::Slice::STEAL_REF);
  return {&owned, 1};
}

}  // namespace jobglot::service
