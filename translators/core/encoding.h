// Files as editors save them.
#ifndef JOBGLOT_TRANSLATORS_CORE_ENCODING_H_
#define JOBGLOT_TRANSLATORS_CORE_ENCODING_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/core/report.h"

namespace jobglot {

// UTF-8 with LF line ends and no byte order mark, from UTF-8, UTF-16, UTF-32 or Windows-1252.
// Refuses NUL, which no text file holds.
absl::StatusOr<std::string> DecodeText(absl::string_view bytes, Report& report);

// The code point that starts `text`, which is not empty, and its size; size 0 if it is not UTF-8.
struct CodePoint {
  char32_t value = 0;
  size_t size = 0;
};
CodePoint FirstCodePoint(absl::string_view text);

bool IsUtf8(absl::string_view text);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_ENCODING_H_
