jobglot_test(document jobglot_testing yaml-cpp)
