jobglot_library(discovery jobglot_reload jobglot_tls)
target_link_libraries(jobglot_discovery PRIVATE PkgConfig::httplib OpenSSL::SSL)
