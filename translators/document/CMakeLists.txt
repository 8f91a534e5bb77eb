# One tree for YAML and JSON: reading within limits, writing, and binding to a message. It may use core/.
jobglot_library(document jobglot_core)
# Private, and by file name, so that their compiler flags do not spread.
target_link_libraries(jobglot_document PRIVATE ${libyaml_LINK_LIBRARIES} $<TARGET_FILE:simdjson::simdjson>)
