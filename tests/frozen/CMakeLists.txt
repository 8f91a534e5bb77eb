jobglot_test(frozen jobglot_testing)
