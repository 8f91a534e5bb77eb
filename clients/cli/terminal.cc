#include "clients/cli/terminal.h"

#include <unistd.h>

#include <cstdint>
#include <iostream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "translators/core/encoding.h"

namespace jobglot::cli {
namespace {

bool SteersTerminal(char32_t code) {
  const bool control = (code < 0x20 && code != '\t') || (code >= 0x7f && code <= 0x9f);
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return control || reorders;
}

}  // namespace

std::string Printable(absl::string_view text) {
  std::string shown;
  shown.reserve(text.size());
  while (!text.empty()) {
    const CodePoint next = FirstCodePoint(text);
    if (next.size == 0 || (next.size == 1 && SteersTerminal(next.value))) {
      absl::StrAppendFormat(&shown, "\\x%02x", static_cast<uint8_t>(text.front()));
    } else if (SteersTerminal(next.value)) {
      absl::StrAppendFormat(&shown, "\\u%04x", static_cast<uint32_t>(next.value));
    } else {
      shown.append(text.data(), next.size);
    }
    text.remove_prefix(next.size == 0 ? 1 : next.size);
  }
  return shown;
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
