jobglot_library(lsf jobglot_batch)
