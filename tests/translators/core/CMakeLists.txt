jobglot_test(core jobglot_testing)
