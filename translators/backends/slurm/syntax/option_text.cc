#include "translators/backends/slurm/syntax/option_text.h"

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/syntax/options.h"

namespace jobglot::slurm {
namespace {

using document::Node;

bool CanStandAlone(absl::string_view key) {
  const absl::string_view name = absl::StripPrefix(absl::StripPrefix(key, "-"), "-");
  const OptionInfo* option =
      name.size() == 1 ? FindShortOption(name[0]) : FindOption(name).value_or(nullptr);
  return option != nullptr && option->takes != Takes::kValue;
}

bool KeepsItsType(const Node& value, bool may_be_flag) {
  if (value.kind() != Node::Kind::kBool)
    return value.kind() == Node::Kind::kInt && value.text() == value.CanonicalText();
  return may_be_flag && (absl::EqualsIgnoreCase(value.text(), value.CanonicalText()) ||
                         CanStandAlone(value.key()));
}

}  // namespace

void KeepOptionsAsWritten(Node& options) {
  for (Node& entry : options.children()) {
    if (!KeepsItsType(entry, /*may_be_flag=*/true)) entry.ReadAsText();
    for (Node& item : entry.children()) {
      if (!KeepsItsType(item, /*may_be_flag=*/false)) item.ReadAsText();
    }
  }
}

}  // namespace jobglot::slurm
