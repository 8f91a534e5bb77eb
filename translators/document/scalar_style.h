// How a string must be written for every YAML or JSON parser to read it back unchanged.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_SCALAR_STYLE_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_SCALAR_STYLE_H_

#include <string>

#include "absl/strings/string_view.h"

namespace jobglot::document {

// Whether the text needs no quotes. `in_flow` is for the inside of brackets.
bool CanBePlain(absl::string_view text, bool in_flow);

// Whether the text has several lines, and a `|` block can hold it.
bool CanBeBlock(absl::string_view text);

// In double quotes, with only those escapes that YAML and JSON share.
void AppendDoubleQuoted(absl::string_view text, std::string& out);

// In whichever quotes need fewer escapes.
void AppendYamlQuoted(absl::string_view text, std::string& out);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_SCALAR_STYLE_H_
