# Bash that runs a pod's containers, sidecars and retries on a manager that has no pods. A backend
# writes it with launch.h, reads it with read_back.h, and takes its site's settings with
# container_settings.h. It may use core/, document/, shell/ and emulation/.
jobglot_library(launch jobglot_core jobglot_document jobglot_shell)
