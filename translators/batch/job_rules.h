// What becomes of a job's fields on any batch manager.
#ifndef JOBGLOT_TRANSLATORS_BATCH_JOB_RULES_H_
#define JOBGLOT_TRANSLATORS_BATCH_JOB_RULES_H_

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/core/field_rules.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch {

struct RuleWords {
  // "Slurm" and "sbatch".
  absl::string_view title;
  absl::string_view submit_command;
  // Hints for a job with a priority class, with labels, and with a schedule.
  absl::string_view priority_hint;
  absl::string_view label_hint;
  absl::string_view schedule_hint;
};

// The fields that no directive and no body can hold.
FieldRules FieldsWithoutDirective(const RuleWords& words);

struct TimeLimit {
  int64_t seconds;
  const char* field;
};

// A batch manager has one clock, for each element of an array. It serves the shorter of the job's
// time limit and its deadline. Nothing if the job has neither.
std::optional<TimeLimit> TimeLimitOf(const v1::Job& job, absl::string_view title,
                                     absl::string_view deadline_hint, Report& report);

// Names the profile's defaults among the directives.
void ReportDefaults(const Directives& directives, const Profile& profile, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_JOB_RULES_H_
