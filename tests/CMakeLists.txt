find_package(GTest CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
# GoogleTest detects threads by itself, and its flag for them clashes with the precompiled header.
set_target_properties(GTest::gtest GTest::gtest_main GTest::gmock GTest::gmock_main PROPERTIES
  INTERFACE_COMPILE_DEFINITIONS "" INTERFACE_COMPILE_OPTIONS "")

jobglot_add_subdirectories(*/CMakeLists.txt */*/CMakeLists.txt */*/*/CMakeLists.txt)
