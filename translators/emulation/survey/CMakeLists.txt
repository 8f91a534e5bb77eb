jobglot_library(survey jobglot_shell)
