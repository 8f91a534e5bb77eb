// What --json prints.
#ifndef JOBGLOT_CLIENTS_CLI_JSON_OUTPUT_H_
#define JOBGLOT_CLIENTS_CLI_JSON_OUTPUT_H_

#include "absl/status/status.h"
#include "google/protobuf/message.h"

namespace jobglot::cli {

absl::Status PrintJson(const google::protobuf::Message& message);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_JSON_OUTPUT_H_
