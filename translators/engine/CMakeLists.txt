jobglot_library(engine
  jobglot_document
  jobglot_neutral
  jobglot_slurm
)
