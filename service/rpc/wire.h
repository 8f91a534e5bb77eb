// Between messages and the bytes that gRPC carries.
#ifndef JOBGLOT_SERVICE_RPC_WIRE_H_
#define JOBGLOT_SERVICE_RPC_WIRE_H_

#include <cstdint>

#include "absl/status/status.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/byte_buffer.h"

namespace jobglot::service {

// INVALID_ARGUMENT if the bytes are no such message, or hold more than `most_fields` fields. Those
// are counted first, since two bytes on the wire can become hundreds in memory.
absl::Status ParseRequest(const grpc::ByteBuffer& bytes, int64_t most_fields,
                          google::protobuf::Message& request);

// ByteSizeLong() must have been called since the response last changed.
grpc::ByteBuffer SerializeResponse(const google::protobuf::Message& response);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_WIRE_H_
