// Writes a tree as text.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_EMIT_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_EMIT_H_

#include <string>

#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::document {

// Every string is read back as that string by YAML 1.1 and 1.2 alike. Short lists of scalars stand
// on one line, and text of several lines in a `|` block.
std::string ToYaml(const Node& node);

// Indented, with a final newline.
std::string ToJson(const Node& node);

// For writers: these spend the report's budget. Indentation can make text many times longer, so
// they stop once it is exhausted, and the report then has an error.
std::string ToYaml(const Node& node, Report& report);
std::string ToJson(const Node& node, Report& report);

// On one line.
std::string ToCompactJson(const Node& node);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_EMIT_H_
