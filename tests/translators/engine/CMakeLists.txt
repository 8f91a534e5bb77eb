jobglot_test(engine jobglot_testing)
