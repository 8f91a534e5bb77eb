jobglot_test(slurm jobglot_testing)
