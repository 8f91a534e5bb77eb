#include "translators/core/references.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace jobglot {

std::vector<TextPiece> SplitReferences(absl::string_view text) {
  std::vector<TextPiece> pieces;
  std::string literal;
  const auto end_literal = [&] {
    if (!literal.empty()) pieces.push_back({std::exchange(literal, ""), false});
  };
  const size_t last_closer = text.rfind(')');
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t dollar = std::min(text.find('$', i), text.size() - 1);
    literal.append(&text[i], dollar - i);
    i = dollar;
    const char next = text[i] == '$' && i + 1 < text.size() ? text[i + 1] : '\0';
    if (next == '(' && last_closer != absl::string_view::npos && last_closer > i) {
      const size_t closer = text.find(')', i);
      end_literal();
      pieces.push_back({std::string(text.substr(i + 2, closer - i - 2)), true});
      i = closer;
      continue;
    }
    literal += text[i];
    if (next == '$') ++i;
  }
  end_literal();
  return pieces;
}

bool HasReferenceSyntax(absl::string_view text) {
  return absl::StrContains(text, '$') &&
         (absl::StrContains(text, "$$") || absl::StrContains(text, "$("));
}

std::string EscapeReferences(absl::string_view literal) {
  if (!absl::StrContains(literal, '$')) return std::string(literal);
  std::string escaped;
  // With room for the few dollar signs that a script doubles.
  escaped.reserve(literal.size() + literal.size() / 16);
  while (!literal.empty()) {
    const size_t start = std::min(literal.find('$'), literal.size());
    const size_t end = std::min(literal.find_first_not_of('$', start), literal.size());
    escaped.append(literal.data(), end);
    // Only a lone dollar sign that opens no parenthesis is safe as it stands.
    if (end - start > 1 || (end < literal.size() && literal[end] == '(')) {
      escaped.append(end - start, '$');
    }
    literal.remove_prefix(end);
  }
  return escaped;
}

std::string UnescapeReferences(absl::string_view text) {
  std::string literal;
  for (const TextPiece& piece : SplitReferences(text)) {
    absl::StrAppend(&literal, piece.is_reference ? "$(" : "", piece.text,
                    piece.is_reference ? ")" : "");
  }
  return literal;
}

}  // namespace jobglot
