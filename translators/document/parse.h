// Reads YAML or JSON from a caller, within bounds.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::document {

// One node for each document that is not empty, with aliases and merge keys expanded. Of two
// entries with one key the later stays, with a warning.
absl::StatusOr<std::vector<Node>> Parse(absl::string_view text, const Limits& limits,
                                        Report& report);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_
