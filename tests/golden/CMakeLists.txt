jobglot_test(golden jobglot_testing)
