find_package(OpenSSL REQUIRED)

jobglot_library(webhook jobglot_rpc OpenSSL::SSL)
target_link_libraries(jobglot_webhook PRIVATE PkgConfig::httplib)
