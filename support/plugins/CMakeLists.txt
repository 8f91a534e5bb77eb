jobglot_library(plugins jobglot_config gRPC::grpc++)
