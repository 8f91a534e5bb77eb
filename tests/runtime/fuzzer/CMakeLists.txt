# ./dev fuzz builds this. Elsewhere it is only declared, so that the linter sees it.
add_executable(runtime_fuzzer EXCLUDE_FROM_ALL main.cc)
target_link_libraries(runtime_fuzzer PRIVATE jobglot_runtime_checks)
target_link_options(runtime_fuzzer PRIVATE -fsanitize=fuzzer)
jobglot_configure(runtime_fuzzer)
