jobglot_library(pbs jobglot_batch)
