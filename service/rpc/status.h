// Turns the engine's failures into gRPC's.
#ifndef JOBGLOT_SERVICE_RPC_STATUS_H_
#define JOBGLOT_SERVICE_RPC_STATUS_H_

#include "absl/status/status.h"
#include "grpcpp/support/status.h"
#include "jobglot/v1/diagnostic.pb.h"

namespace jobglot::service {

using Diagnostics = google::protobuf::RepeatedPtrField<v1::Diagnostic>;

// A failure gets a google.rpc.Status with a DiagnosticList, errors first. Both are cut to fit the
// 8 KB of trailers that clients accept; past that they would see RESOURCE_EXHAUSTED instead.
grpc::Status ToGrpcStatus(const absl::Status& status, const Diagnostics& diagnostics);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_RPC_STATUS_H_
