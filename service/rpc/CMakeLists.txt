jobglot_library(rpc jobglot_grpc jobglot_reload jobglot_support jobglot_tls gRPC::grpc++_reflection)
