#include "translators/core/printable.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "translators/core/encoding.h"

namespace jobglot {

std::string Printable(absl::string_view text, size_t max_bytes) {
  std::string shown;
  while (!text.empty() && shown.size() < max_bytes) {
    const CodePoint point = FirstCodePoint(text);
    const bool control = point.value < 0x20 || (point.value >= 0x7F && point.value < 0xA0);
    const absl::string_view bytes = text.substr(0, std::max<size_t>(point.size, 1));
    if (point.size != 0 && !control) {
      absl::StrAppend(&shown, bytes);
    } else if (bytes == "\n") {
      shown += "\\n";
    } else {
      absl::StrAppendFormat(&shown, "\\x%02x", static_cast<unsigned char>(bytes.back()));
    }
    text.remove_prefix(bytes.size());
  }
  if (!text.empty()) shown += "...";
  return shown;
}

}  // namespace jobglot
