#include "translators/kube/kueue/amounts.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/quantity.h"
#include "translators/core/status_macros.h"

namespace jobglot::kueue {

absl::StatusOr<int64_t> ParseAmount(absl::string_view resource, absl::string_view text) {
  JOBGLOT_ASSIGN_OR_RETURN(const Quantity units, ParseUnits(text));
  if (resource != "cpu") return units.value;
  // Sites write a huge quota to mean no limit, and its thousandths may not fit.
  return ParseMillis(text).value_or(Quantity{kUnlimited}).value;
}

std::string FormatAmount(absl::string_view resource, int64_t amount) {
  if (resource == "cpu") return FormatMillis(amount);
  const bool bytes = resource == "memory" || resource == "ephemeral-storage" ||
                     absl::StartsWith(resource, "hugepages-");
  return bytes ? FormatBytes(amount) : absl::StrCat(amount);
}

}  // namespace jobglot::kueue
