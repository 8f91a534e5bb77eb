jobglot_library(log jobglot_document)
target_link_libraries(jobglot_log PRIVATE spdlog::spdlog)
