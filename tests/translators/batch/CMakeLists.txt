jobglot_test(batch jobglot_testing)
