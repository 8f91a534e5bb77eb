jobglot_library(core jobglot_proto absl::flat_hash_map absl::flat_hash_set absl::statusor absl::str_format
  absl::strings absl::time)
