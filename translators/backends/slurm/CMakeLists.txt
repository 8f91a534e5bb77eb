jobglot_library(slurm jobglot_core)
