jobglot_library(plugins jobglot_support gRPC::grpc++)
