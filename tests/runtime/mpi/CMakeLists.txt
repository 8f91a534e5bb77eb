jobglot_test(mpi jobglot_runtime)
