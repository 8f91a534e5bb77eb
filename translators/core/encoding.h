// Files as editors save them.
#ifndef JOBGLOT_TRANSLATORS_CORE_ENCODING_H_
#define JOBGLOT_TRANSLATORS_CORE_ENCODING_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/core/report.h"

namespace jobglot {

// Gives UTF-8 with LF line ends and no byte order mark. The bytes are in the encoding that their
// byte order mark states or, with none, in `encoding`, which is a name that iconv knows. If that is
// empty they are UTF-8. Refuses bytes that do not fit, and NUL, which no text file holds.
absl::StatusOr<std::string> DecodeText(absl::string_view bytes, absl::string_view encoding,
                                       Report& report);

// The same, for a file whose encoding the user has no way to state, such as configuration.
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
