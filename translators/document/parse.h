// Reads YAML or JSON from a caller, within bounds.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/backend.h"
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

// The single document of a text that Jobglot wrote itself; a null node for any other text.
Node ParseWritten(absl::string_view text);

// The outcome of a Parse that is made to detect a file's format, and so before its reader is known.
// The text is taken for kubectl's if it holds "apiVersion".
class Parsed {
 public:
  // Expanding aliases spends the budget of `payer`.
  Parsed(absl::string_view text, const Limits& limits, Report* payer = nullptr);

  // Empty if the text could not be parsed.
  absl::Span<const Node> documents() const {
    return documents_.ok() ? *documents_ : absl::Span<const Node>();
  }

  bool Suits(Dialect dialect) const { return for_kubectl_ == (dialect == Dialect::kKubectl); }

  // Gives what Parse would, and reports the same. Call it once.
  absl::StatusOr<std::vector<Node>> Take(Report& report, Dialect dialect = Dialect::kPlain);

 private:
  bool for_kubectl_;
  Report report_;
  absl::StatusOr<std::vector<Node>> documents_;
};

// For a reader: as Parse, but takes over what format detection has parsed already.
absl::StatusOr<std::vector<Node>> ParseOnce(absl::string_view text, const Context& context,
                                            Report& report, Dialect dialect);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_PARSE_H_
