jobglot_test(pod_defaults jobglot_testing)
target_sources(pod_defaults_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/conformance/features.cc)
