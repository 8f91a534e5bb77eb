jobglot_library(support jobglot_config CLI11::CLI11)
add_subdirectory(plugins)
add_subdirectory(schema)
