# What every other folder shares: the Backend tables, diagnostics, amounts, names, and the checks on a
# Job. It uses nothing else of Jobglot but the messages in proto/.
jobglot_library(core jobglot_proto absl::flat_hash_map absl::flat_hash_set absl::statusor absl::str_format
  absl::strings absl::time)
