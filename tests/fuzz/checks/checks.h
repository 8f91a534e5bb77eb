// What must hold for any input at all. The fuzzer looks for inputs that break it, and the tests
// replay those that once did.
#ifndef JOBGLOT_TESTS_FUZZ_CHECKS_CHECKS_H_
#define JOBGLOT_TESTS_FUZZ_CHECKS_CHECKS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/engine/engine.h"

namespace jobglot::fuzz {

// The other targets are named after the formats.
inline constexpr absl::string_view kConfigTarget = "config";
// And this one takes what a manager says of its jobs.
inline constexpr absl::string_view kStatusTarget = "status";

struct Fault {
  // One line, which is the same for most inputs with one cause.
  std::string kind;
  std::string details;
};
using Faults = std::vector<Fault>;

// The input is refused with a diagnostic, or else:
// - it is written to its own format and to the neutral file, and each is read back as the same
//   jobs, but for the fields that a diagnostic names;
// - every other format refuses it with a diagnostic, or writes what its own reader accepts.
// A first line that starts with the format's submit command is taken as that command's line.
Faults CheckReader(const Engine& engine, const std::string& format, absl::string_view input);

// The input is a file of configuration, or a team's ConfigMap. With whatever is served of it, jobs
// are refused with a diagnostic, or written so that they can be read.
Faults CheckConfig(absl::string_view input);

// Each manager's reader refuses the input with a diagnostic, or explains each phase that it leaves
// unset.
Faults CheckStatus(absl::string_view input);

inline Faults Check(const std::string& target, absl::string_view input) {
  if (target == kStatusTarget) return CheckStatus(input);
  return target == kConfigTarget ? CheckConfig(input) : CheckReader(Engine(), target, input);
}

}  // namespace jobglot::fuzz

#endif  // JOBGLOT_TESTS_FUZZ_CHECKS_CHECKS_H_
