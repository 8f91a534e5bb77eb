jobglot_library(engine
  jobglot_document
  jobglot_kuberay
  jobglot_kubernetes
  jobglot_neutral
  jobglot_ray
  jobglot_slurm
)
