jobglot_library(workers)
