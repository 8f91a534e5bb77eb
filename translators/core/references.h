// $(NAME) references, as Kubernetes expands them and Container.expand_references adopts them:
// $$ is one dollar sign, and a reference to an undefined variable stays as it is written.
#ifndef JOBGLOT_TRANSLATORS_CORE_REFERENCES_H_
#define JOBGLOT_TRANSLATORS_CORE_REFERENCES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace jobglot {

struct TextPiece {
  // Literal text with escapes resolved, or a variable's name.
  std::string text;
  bool is_reference = false;
};

std::vector<TextPiece> SplitReferences(absl::string_view text);

// Whether expansion could change the text.
bool HasReferenceSyntax(absl::string_view text);

// Text that expands to `literal`, whatever variables are defined.
std::string EscapeReferences(absl::string_view literal);

// What the text expands to where no variable is defined.
std::string UnescapeReferences(absl::string_view text);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_REFERENCES_H_
