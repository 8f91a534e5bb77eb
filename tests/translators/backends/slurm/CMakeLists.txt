jobglot_test(slurm jobglot_slurm)
