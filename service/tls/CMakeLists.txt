jobglot_library(tls jobglot_log jobglot_support prometheus-cpp::core OpenSSL::SSL)
