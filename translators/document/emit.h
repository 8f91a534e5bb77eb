// Writes a tree as text.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_EMIT_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_EMIT_H_

#include <string>

#include "translators/document/node.h"

namespace jobglot::document {

// Every string is read back as that string by YAML 1.1 and 1.2 alike. Short lists of scalars stand
// on one line, and text of several lines in a `|` block.
std::string ToYaml(const Node& node);

// Indented, with a final newline.
std::string ToJson(const Node& node);

// On one line.
std::string ToCompactJson(const Node& node);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_EMIT_H_
