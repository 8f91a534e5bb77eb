// Reads what a command was given: job files, or a submit command with its script and other files.
#ifndef JOBGLOT_CLIENTS_CLI_INPUT_H_
#define JOBGLOT_CLIENTS_CLI_INPUT_H_

#include <string>

#include "absl/status/statusor.h"
#include "clients/cli/options.h"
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

// What the flags say about how the job would have been submitted, with the folder made absolute and
// the included files read.
absl::StatusOr<v1::Submission> ReadSubmission(const Options& options);

// The script that the submit command would read. It is empty if the line holds the script itself,
// or is so wrong that the engine will refuse it.
absl::StatusOr<Input> ReadSubmittedScript(const Options& options);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_INPUT_H_
