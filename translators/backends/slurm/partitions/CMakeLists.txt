# The backend calls this library, which uses the backend's syntax of options and values.
jobglot_library(slurm_partitions jobglot_core jobglot_document jobglot_slurm)
