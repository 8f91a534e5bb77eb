#include "clients/cli/terminal.h"

#include <unistd.h>

#include <iostream>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "translators/core/printable.h"

namespace jobglot::cli {

std::string Printable(absl::string_view text) {
  return absl::StrJoin(absl::StrSplit(text, '\t'), "\t",
                       [](std::string* out, absl::string_view part) {
                         *out += jobglot::Printable(part, std::string::npos);
                       });
}

std::string PrintableLines(absl::string_view text) {
  return absl::StrJoin(absl::StrSplit(text, '\n'), "\n",
                       [](std::string* out, absl::string_view line) { *out += Printable(line); });
}

void Print(absl::string_view text) {
  if (isatty(STDOUT_FILENO) != 0) {
    std::cout << PrintableLines(text);
  } else {
    std::cout << text;
  }
}

}  // namespace jobglot::cli
