// Every option of sbatch, and how the options bear on each other.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_OPTIONS_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/header/option_table.h"

namespace jobglot::batch::slurm {

enum class Takes : uint8_t { kNothing, kValue, kOptionalValue };

enum class Reach : uint8_t {
  // In a heterogeneous job, it holds for the later components too.
  kOnward,
  kComponent,
  // sbatch skips it in a script.
  kCommandLine,
};

struct OptionInfo {
  absl::string_view name;
  char letter = 0;
  Takes takes = Takes::kValue;
  Reach reach = Reach::kOnward;
  const ValueRule* rule = nullptr;
  // Set if the name is another one for this option.
  absl::string_view alias_of;
};

// Sorted by name.
absl::Span<const OptionInfo> AllOptions();

// By name or unique abbreviation, with aliases resolved. Null if there is none. An ambiguous
// abbreviation is an error, whose message is a hint that lists the candidates.
absl::StatusOr<const OptionInfo*> FindOption(absl::string_view name);

// Null if there is none.
const OptionInfo* FindShortOption(char letter);

// Whether an option holds only for the component that states it. A plugin's options do.
bool IsPerComponent(absl::string_view name);

// Whether sbatch only prints something if its command line has this option.
bool SubmitsNothing(absl::string_view name);

// Whether an option says what sbatch itself prints or waits for, and nothing about the job.
bool ConcernsOnlySubmitter(absl::string_view name);

// Whether a plugin's option could have this name.
bool IsOptionName(absl::string_view name);

inline constexpr absl::string_view kUnknownOptionMessage =
    "sbatch has no such option; it is kept, as it may be a plugin's";

// What to do about an option that sbatch does not know.
std::string UnknownOptionHint(absl::string_view name);

struct Rival {
  absl::string_view name;
  // Whether sbatch refuses the two together. Otherwise the later one cancels the earlier.
  bool refused = false;
};

// The options that cannot be in force together with this one.
std::vector<Rival> RivalsOf(absl::string_view name);

// Whether the option, by any name that sbatch takes, needs no value.
bool CanStandAlone(absl::string_view key);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_OPTIONS_H_
