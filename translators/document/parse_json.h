// Builds trees with simdjson, as YAML parsers refuse some valid JSON.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_JSON_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_JSON_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "translators/document/parse.h"

namespace jobglot::document {

// Reads one or more objects or arrays. Nothing if the text is not strict JSON: it may yet be YAML,
// whose parser also says better what is wrong.
std::optional<absl::StatusOr<std::vector<Node>>> ParseJson(absl::string_view text,
                                                           const Limits& limits, Report& report);

// Says what is wrong with a text of which ParseJson gives nothing, and where if that can be told.
std::string WhyNotJson(absl::string_view text, const Limits& limits);

// A member of an object, or an item of an array, which has no key. Both are as written.
struct JsonPart {
  absl::string_view key;
  absl::string_view text;
};

// Takes an object or an array apart without reading or checking its parts, so that they may be of
// any size and depth. Nothing if the text is neither, or is cut short.
std::optional<std::vector<JsonPart>> JsonPartsOf(absl::string_view text);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_JSON_H_
