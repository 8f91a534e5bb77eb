jobglot_library(rpc jobglot_grpc jobglot_http jobglot_reload jobglot_schema jobglot_support jobglot_tls jobglot_workers gRPC::grpc++_reflection)
