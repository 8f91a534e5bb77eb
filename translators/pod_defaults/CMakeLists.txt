jobglot_library(pod_defaults jobglot_pod absl::time)
