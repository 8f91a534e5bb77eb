jobglot_library(pod_defaults jobglot_pod jobglot_emulation absl::time)
