# The steps of a translation, from a request to its documents. Only builtin_backends.cc knows a
# particular backend. The rest may use core/, document/, shell/, emulation/ and status/.
jobglot_library(engine
  jobglot_document
  jobglot_files
  jobglot_kuberay
  jobglot_kubernetes
  jobglot_neutral
  jobglot_ray
  jobglot_skyshift
  jobglot_slurm
  jobglot_status
  jobglot_gridengine
  jobglot_htcondor
  jobglot_lsf
  jobglot_pbs
)
add_subdirectory(files)
