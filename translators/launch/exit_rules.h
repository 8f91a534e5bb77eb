// A job's rules for exit codes, as the function `exit_rules`, which `retry_by_rules` asks.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_EXIT_RULES_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_EXIT_RULES_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/launch/shell_text.h"

namespace jobglot::launch {

// By a container's name: the names under which its failures are recorded, with commas between.
using FailureNames = absl::flat_hash_map<std::string, std::string>;

// Whether the job has rules, and a script can apply them.
bool AppliesExitRules(const v1::Job& job);

// The definition of `exit_rules`. Empty if there are no rules, or if they are reported as dropped.
std::string WriteExitRules(const v1::Job& job, const FailureNames& names, Report& report);

// Reads one statement of that function. The rule's container is in the statement's annotation.
v1::ExitRule ReadExitRule(absl::Span<const Word> words);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_EXIT_RULES_H_
