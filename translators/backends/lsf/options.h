// The options of bsub, and the syntax of their values.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_LSF_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_LSF_OPTIONS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/log_names.h"

namespace jobglot::batch::lsf {

inline constexpr absl::string_view kManager = "lsf";

const OptionTable& Options();

inline constexpr auto kLogSigns = std::to_array<LogSign>({{"%J", 'A'}, {"%I", 'a'}});

// The array in "name[1-9:2,20]%3", if the name has a valid one.
std::optional<v1::Array> ArrayInName(absl::string_view name);

struct Memory {
  int64_t bytes = 0;
  // The number had no unit of its own.
  bool is_bare = false;
  // What follows a slash, such as "task". May be empty.
  std::string per;
};
// "4000", "4GB" or "4G/task". `unit` is that of a bare number.
std::optional<Memory> ParseMemory(absl::string_view text, int64_t unit);

// The unit of a bare number in `rusage`, or in -M.
int64_t MemoryUnitOf(const DialectSite& site, bool is_limit);

struct ConditionName {
  v1::DependencyCondition condition;
  absl::string_view name;
};
inline constexpr auto kConditions =
    std::to_array<ConditionName>({{v1::DEPENDENCY_CONDITION_SUCCEEDED, "done"},
                                  {v1::DEPENDENCY_CONDITION_FAILED, "exit"},
                                  {v1::DEPENDENCY_CONDITION_ENDED, "ended"},
                                  {v1::DEPENDENCY_CONDITION_STARTED, "started"}});

}  // namespace jobglot::batch::lsf

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_LSF_OPTIONS_H_
