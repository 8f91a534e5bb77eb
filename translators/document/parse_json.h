// Builds trees with simdjson, as YAML parsers refuse some valid JSON.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_JSON_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_JSON_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "translators/document/parse.h"

namespace jobglot::document {

// Reads one or more objects or arrays. Nothing if the text is not strict JSON: it may yet be YAML,
// whose parser also says better what is wrong.
std::optional<absl::StatusOr<std::vector<Node>>> ParseJson(absl::string_view text,
                                                           const Limits& limits, Report& report);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_JSON_H_
