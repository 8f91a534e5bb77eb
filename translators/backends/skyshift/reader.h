// From a SkyShift file to its jobs.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_READER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_READER_H_

#include <array>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot::skyshift {

// In the order of their enum.
inline constexpr std::array<absl::string_view, 3> kPullPolicies = {"Always", "IfNotPresent",
                                                                   "Never"};

absl::StatusOr<std::vector<ParsedJob>> ReadJobs(absl::string_view text, const Context& context,
                                                Report& report);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_READER_H_
