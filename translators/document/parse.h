// Reads YAML or JSON from a caller, within bounds.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::document {

// Where kubectl departs from what the writer of a file would expect.
enum class Dialect : uint8_t {
  // An unquoted key is typed and then spelled again (`on` is "true"), and a merge key overrides
  // the entries above it.
  kKubectl,
  // Keys stay as written, and a mapping's own entries beat merged ones.
  kPlain,
  // For job files and configuration: as kPlain, and each number and boolean may be read as text.
  kJobglot,
};

// One node for each document that is not empty, with aliases and merge keys expanded. Of two
// entries with one key the later stays, with a warning.
absl::StatusOr<std::vector<Node>> Parse(absl::string_view text, const Limits& limits,
                                        Report& report, Dialect dialect = Dialect::kKubectl);

// The outcome of a Parse for kKubectl, made before it was known who would want it.
class Parsed {
 public:
  Parsed(absl::string_view text, const Limits& limits)
      : report_(limits.diagnostics), documents_(Parse(text, limits, report_)) {}

  // Empty if the text could not be parsed.
  absl::Span<const Node> documents() const {
    return documents_.ok() ? *documents_ : absl::Span<const Node>();
  }

  // As Parse would have done it now. Call it once.
  absl::StatusOr<std::vector<Node>> Take(Report& report);

 private:
  Report report_;
  absl::StatusOr<std::vector<Node>> documents_;
};

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_
