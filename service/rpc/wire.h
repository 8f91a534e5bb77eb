// Converts between the engine's messages and statuses, and what gRPC carries.
#ifndef JOBGLOT_SERVICE_RPC_WIRE_H_
#define JOBGLOT_SERVICE_RPC_WIRE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/status.h"
#include "jobglot/v1/diagnostic.pb.h"

namespace jobglot::service {

// INVALID_ARGUMENT if the bytes are no such message, or hold more than `most_fields` fields. Those
// are counted first, since two bytes on the wire can become hundreds in memory.
absl::Status ParseRequest(const grpc::ByteBuffer& bytes, int64_t most_fields,
                          google::protobuf::Message& request);

// ByteSizeLong() must have been called since the response last changed.
grpc::ByteBuffer SerializeResponse(const google::protobuf::Message& response);

using Diagnostics = google::protobuf::RepeatedPtrField<v1::Diagnostic>;

// A failure gets a google.rpc.Status with a DiagnosticList, errors first. Both are cut to fit the
// 8 KB of trailers that clients accept; past that they would see RESOURCE_EXHAUSTED instead.
grpc::Status ToGrpcStatus(const absl::Status& status, const Diagnostics& diagnostics);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_WIRE_H_
