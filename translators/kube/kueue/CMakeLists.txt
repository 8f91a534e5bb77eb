jobglot_library(kueue jobglot_pod)
