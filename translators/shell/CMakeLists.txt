jobglot_library(shell jobglot_core)
