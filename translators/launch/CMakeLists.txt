# Shell that runs a pod's containers, sidecars and retries on a manager that has no pods. It may use
# core/, document/, shell/ and emulation/.
jobglot_library(launch jobglot_core jobglot_document jobglot_shell)
