jobglot_test(site_defaults jobglot_testing)
target_sources(site_defaults_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/conformance/features.cc)
