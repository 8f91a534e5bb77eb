jobglot_library(rpc jobglot_engine jobglot_grpc jobglot_log jobglot_metrics gRPC::grpc++_reflection)
