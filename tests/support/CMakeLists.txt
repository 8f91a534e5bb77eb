jobglot_library(testing jobglot_engine GTest::gmock)
