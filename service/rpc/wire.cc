#include "service/rpc/wire.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "google/rpc/status.pb.h"
#include "grpc/slice.h"
#include "grpcpp/support/proto_buffer_reader.h"
#include "support/field_count.h"
#include "translators/core/encoding.h"

namespace jobglot::service {
namespace {

bool HasTooManyFields(grpc::ByteBuffer& bytes, const google::protobuf::Descriptor* type,
                      int64_t most) {
  if (static_cast<int64_t>(bytes.Length()) / 2 <= most) return false;
  grpc::ProtoBufferReader reader(&bytes);
  return support::HasMoreFields(reader, type, most);
}

// The details travel in base64, as 5,462 bytes at most. With the message that is under 7 KB.
constexpr size_t kMaxDetailsBytes = 4096;
constexpr size_t kMaxMessageWireBytes = 1500;

// The most that the status's code, the type URL, the count and the tags around them can take.
constexpr size_t kEnvelopeBytes = 80;
// A field's tag and length.
constexpr size_t kFramingBytes = 3;

// In a trailer, gRPC writes each byte outside printable ASCII, and the percent sign, as three.
std::string CutToFit(absl::string_view message) {
  size_t end = 0;
  size_t wire_bytes = 0;
  while (end < message.size()) {
    const size_t size = FirstCodePoint(message.substr(end)).size;
    wire_bytes += absl::ascii_isprint(message[end]) && message[end] != '%' ? 1 : 3 * size;
    if (size == 0 || wire_bytes > kMaxMessageWireBytes) {
      return absl::StrCat(message.substr(0, end), "...");
    }
    end += size;
  }
  return std::string(message);
}

v1::DiagnosticList FirstThatFit(const Diagnostics& diagnostics, size_t room) {
  std::vector<const v1::Diagnostic*> ordered(diagnostics.pointer_begin(),
                                             diagnostics.pointer_end());
  std::stable_partition(ordered.begin(), ordered.end(), [](const v1::Diagnostic* diagnostic) {
    return diagnostic->severity() == v1::SEVERITY_ERROR;
  });
  v1::DiagnosticList list;
  for (const v1::Diagnostic* diagnostic : ordered) {
    const size_t size = diagnostic->ByteSizeLong() + kFramingBytes;
    if (size > room) break;
    room -= size;
    *list.add_diagnostics() = *diagnostic;
  }
  list.set_omitted(diagnostics.size() - list.diagnostics_size());
  return list;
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

grpc::Status ToGrpcStatus(const absl::Status& status, const Diagnostics& diagnostics) {
  if (status.ok()) return grpc::Status::OK;
  google::rpc::Status details;
  details.set_code(status.raw_code());
  details.set_message(CutToFit(status.message()));
  if (!diagnostics.empty()) {
    const size_t room = kMaxDetailsBytes - kEnvelopeBytes - details.message().size();
    details.add_details()->PackFrom(FirstThatFit(diagnostics, room));
  }
  return {static_cast<grpc::StatusCode>(status.code()), details.message(),
          details.SerializeAsString()};
}

}  // namespace jobglot::service
