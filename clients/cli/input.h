// The job files that a command was given.
#ifndef JOBGLOT_CLIENTS_CLI_INPUT_H_
#define JOBGLOT_CLIENTS_CLI_INPUT_H_

#include <string>

#include "absl/status/statusor.h"
#include "jobglot/v1/translation_service.pb.h"

namespace jobglot::cli {

struct Input {
  // As the user knows it, for diagnostics.
  std::string label;
  // Where it is on disk.
  std::string path;
  v1::Document document;
};

// `file` is a path, or "-" for standard input.
absl::StatusOr<Input> ReadInput(const std::string& file, const std::string& format);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_INPUT_H_
