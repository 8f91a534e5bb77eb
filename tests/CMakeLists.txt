find_package(GTest CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

jobglot_add_subdirectories(*/CMakeLists.txt */*/CMakeLists.txt */*/*/CMakeLists.txt)
