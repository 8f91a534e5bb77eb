find_package(spdlog CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)

jobglot_add_subdirectories(*/CMakeLists.txt)
jobglot_program(jobglotd jobglot_rpc)
