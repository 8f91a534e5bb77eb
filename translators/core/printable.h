// Text of unknown origin, made safe to show.
#ifndef JOBGLOT_TRANSLATORS_CORE_PRINTABLE_H_
#define JOBGLOT_TRANSLATORS_CORE_PRINTABLE_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"

namespace jobglot {

// Valid UTF-8 on one line, with control characters and those that reorder text as escapes. It is
// cut after about `max_bytes`.
std::string Printable(absl::string_view text, size_t max_bytes);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_PRINTABLE_H_
