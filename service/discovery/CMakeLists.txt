jobglot_library(discovery jobglot_reload)
target_link_libraries(jobglot_discovery PRIVATE PkgConfig::libcurl OpenSSL::SSL)
