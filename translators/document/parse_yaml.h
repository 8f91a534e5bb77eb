// Builds trees from libyaml's events.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_YAML_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_YAML_H_

#include <vector>

#include "absl/status/statusor.h"
#include "translators/document/parse.h"

namespace jobglot::document {

absl::StatusOr<std::vector<Node>> ParseYaml(absl::string_view text, const Limits& limits,
                                            Report& report, Dialect dialect);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_YAML_H_
