# Only so that it is linted. The static programs include these sources themselves.
jobglot_library(standalone)
set_target_properties(jobglot_standalone PROPERTIES EXCLUDE_FROM_ALL ON)
