// Keeps a file's text from steering the terminal that shows it.
#ifndef JOBGLOT_CLIENTS_CLI_TERMINAL_H_
#define JOBGLOT_CLIENTS_CLI_TERMINAL_H_

#include <string>

#include "absl/strings/string_view.h"

namespace jobglot::cli {

// One line, with control characters other than tab, and bytes that are not UTF-8, as escapes.
std::string Printable(absl::string_view text);

// The same, for each line of the text.
std::string PrintableLines(absl::string_view text);

// Writes to standard output: byte for byte, unless that is a terminal.
void Print(absl::string_view text);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_TERMINAL_H_
