jobglot_library(testing jobglot_config GTest::gmock)
