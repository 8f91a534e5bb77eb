// Resource amounts as Kueue counts them: CPUs in thousandths, all else in whole units.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_AMOUNTS_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_AMOUNTS_H_

#include <cstdint>
#include <limits>
#include <map>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace jobglot::kueue {

inline constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// By resource.
using Amounts = std::map<std::string, int64_t>;

absl::StatusOr<int64_t> ParseAmount(absl::string_view resource, absl::string_view text);

std::string FormatAmount(absl::string_view resource, int64_t amount);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_AMOUNTS_H_
