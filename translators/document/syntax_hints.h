// Finds what a person did to a file that libyaml cannot read, and says how to mend it.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_SYNTAX_HINTS_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_SYNTAX_HINTS_H_

#include <string>

#include "absl/strings/string_view.h"

namespace jobglot::document {

// What libyaml reports.
struct SyntaxFault {
  absl::string_view problem;
  absl::string_view context;
  // From 0.
  size_t line = 0;
  size_t column = 0;
  // Whether it stopped at a character outside all brackets, where a tab cannot indent.
  bool in_block = false;
};

struct SyntaxAdvice {
  // Replaces libyaml's own words, unless it is empty.
  std::string cause;
  std::string hint;
};

SyntaxAdvice AdviceFor(absl::string_view text, const SyntaxFault& fault);

// Whether the text has a placeholder that only Helm fills in, such as {{ .Values.image }}.
bool HasHelmPlaceholder(absl::string_view text);

inline constexpr absl::string_view kRenderHelmHint =
    "render the chart first: helm template NAME CHART | jobglot convert - --to FORMAT";

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_SYNTAX_HINTS_H_
