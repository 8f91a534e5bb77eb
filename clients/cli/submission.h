// Reads what the flags say about how a job would have been submitted.
#ifndef JOBGLOT_CLIENTS_CLI_SUBMISSION_H_
#define JOBGLOT_CLIENTS_CLI_SUBMISSION_H_

#include "absl/status/statusor.h"
#include "clients/cli/input.h"
#include "clients/cli/options.h"

namespace jobglot::cli {

// With the folder made absolute, and the included files read.
absl::StatusOr<v1::Submission> ReadSubmission(const Options& options);

// The script that the submit command would read. It is empty if the line holds the script itself,
// or is so wrong that the engine will refuse it.
absl::StatusOr<Input> ReadSubmittedScript(const Options& options);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_SUBMISSION_H_
