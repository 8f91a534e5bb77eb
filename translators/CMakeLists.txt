jobglot_add_subdirectories(*/CMakeLists.txt backends/*/CMakeLists.txt)
