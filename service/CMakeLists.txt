find_package(spdlog CONFIG REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
pkg_check_modules(libcurl REQUIRED IMPORTED_TARGET libcurl)

jobglot_add_subdirectories(*/CMakeLists.txt)
jobglot_program(jobglotd jobglot_allocator jobglot_discovery jobglot_plugins jobglot_rpc jobglot_webhook)
