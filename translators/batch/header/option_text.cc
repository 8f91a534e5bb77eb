#include "translators/batch/header/option_text.h"

#include "absl/strings/match.h"
#include "translators/document/node.h"

namespace jobglot::batch {
namespace {

using document::Node;

bool KeepsItsType(const Node& value, const IsFlag& is_flag) {
  if (value.kind() != Node::Kind::kBool)
    return value.kind() == Node::Kind::kInt && value.text() == value.CanonicalText();
  return !value.key().empty() &&
         (absl::EqualsIgnoreCase(value.text(), value.CanonicalText()) || is_flag(value.key()));
}

}  // namespace

void KeepOptionsAsWritten(const IsFlag& is_flag, Node& options) {
  for (Node& entry : options.children()) {
    if (!KeepsItsType(entry, is_flag)) entry.ReadAsText();
    KeepOptionsAsWritten(is_flag, entry);
  }
}

}  // namespace jobglot::batch
