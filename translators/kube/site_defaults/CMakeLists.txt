jobglot_library(site_defaults jobglot_kueue jobglot_pod jobglot_emulation absl::time)
