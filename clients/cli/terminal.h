// Standard output, and the escaping that keeps a file's control characters from steering a
// terminal.
#ifndef JOBGLOT_CLIENTS_CLI_TERMINAL_H_
#define JOBGLOT_CLIENTS_CLI_TERMINAL_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace jobglot::cli {

// As jobglot::Printable, but whole and with its tabs.
std::string Printable(absl::string_view text);

// The same, for each line of the text.
std::string PrintableLines(absl::string_view text);

// Writes to standard output: byte for byte, unless that is a terminal. There, long runs of base64
// are folded too.
void Print(absl::string_view text);

absl::Status PrintJson(const google::protobuf::Message& message);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_TERMINAL_H_
