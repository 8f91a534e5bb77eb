jobglot_test(config jobglot_testing)
