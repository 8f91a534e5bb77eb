jobglot_library(webhook jobglot_rpc jobglot_tls)
target_link_libraries(jobglot_webhook PRIVATE PkgConfig::httplib)
