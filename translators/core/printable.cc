#include "translators/core/printable.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/str_format.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"

namespace jobglot {
namespace {

bool SteersDisplay(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7F && code <= 0x9F);
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || reorders;
}

}  // namespace

std::string Printable(absl::string_view text, size_t max_bytes) {
  std::string shown(text.data(), RunWhere(text.substr(0, max_bytes),
                                          [](uint8_t c) { return c >= ' ' && c <= '~'; }));
  text.remove_prefix(shown.size());
  while (!text.empty() && shown.size() < max_bytes) {
    const CodePoint point = FirstCodePoint(text);
    const absl::string_view bytes = text.substr(0, std::max<size_t>(point.size, 1));
    if (point.size != 0 && !SteersDisplay(point.value)) {
      shown.append(bytes.data(), bytes.size());
    } else if (bytes == "\n") {
      shown += "\\n";
    } else if (point.size > 1) {
      absl::StrAppendFormat(&shown, "\\u%04x", static_cast<uint32_t>(point.value));
    } else {
      absl::StrAppendFormat(&shown, "\\x%02x", static_cast<uint8_t>(bytes.front()));
    }
    text.remove_prefix(bytes.size());
  }
  if (!text.empty()) shown += "...";
  return shown;
}

}  // namespace jobglot
