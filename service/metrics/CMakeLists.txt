jobglot_library(metrics jobglot_core prometheus-cpp::core)
