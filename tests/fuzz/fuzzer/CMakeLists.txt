# ./dev fuzz builds this. Elsewhere it is only declared, so that the linter sees it.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(fuzzer EXCLUDE_FROM_ALL ${sources} ${PROJECT_SOURCE_DIR}/tests/conformance/features.cc)
target_link_libraries(fuzzer PRIVATE jobglot_fuzz_checks jobglot_testing absl::time)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
jobglot_configure(fuzzer)
