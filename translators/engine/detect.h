// Tells a file's format from its text.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_DETECT_H_
#define JOBGLOT_TRANSLATORS_ENGINE_DETECT_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/registry.h"
#include "translators/document/parse.h"

namespace jobglot {

// `documents` are the text's own, if it is YAML or JSON.
Sample SampleOf(absl::string_view text, absl::Span<const document::Node> documents);

// The backend that recognizes the text best, or null with the reason in the report. If that took
// parsing the text, `parsed` keeps the outcome.
const Backend* DetectFormat(absl::string_view text, const Registry& backends, const Limits& limits,
                            std::optional<document::Parsed>& parsed, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_DETECT_H_
