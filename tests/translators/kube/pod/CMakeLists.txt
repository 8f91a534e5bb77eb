jobglot_test(pod jobglot_pod jobglot_testing)
