// A failure of the command line itself, which comes with a hint as a diagnostic does.
#ifndef JOBGLOT_CLIENTS_CLI_REFUSAL_H_
#define JOBGLOT_CLIENTS_CLI_REFUSAL_H_

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/string_view.h"
#include "clients/cli/translator.h"

namespace jobglot::cli {

inline absl::Status Refusal(absl::string_view message, absl::string_view hint) {
  absl::Status status = absl::InvalidArgumentError(message);
  status.SetPayload(kHintPayload, absl::Cord(hint));
  return status;
}

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_REFUSAL_H_
