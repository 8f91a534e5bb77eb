jobglot_library(rpc jobglot_grpc jobglot_reload jobglot_support jobglot_tls jobglot_workers gRPC::grpc++_reflection)
