jobglot_library(rpc jobglot_grpc jobglot_reload gRPC::grpc++_reflection)
