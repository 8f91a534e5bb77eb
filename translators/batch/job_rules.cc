#include "translators/batch/job_rules.h"

#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/directives.h"
#include "translators/core/codes.h"
#include "translators/core/field_rules.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"

namespace jobglot::batch {

FieldRules FieldsWithoutDirective(const RuleWords& words) {
  const auto says = [&](absl::string_view text) { return absl::StrCat(words.title, text); };
  const std::string no_metadata = says(" keeps no labels or annotations");
  const std::string label_hint(words.label_hint);
  const std::string use_features = "choose nodes with queue or placement.features";
  return {
      {"namespace", says(" has no namespaces"), "", Code::kRenamed},
      {"groups.name", says(" knows the groups of a job by position, not by name"), "",
       Code::kRenamed},
      {"priority_class", says(" has no priority classes"), std::string(words.priority_hint)},
      {"labels", no_metadata, label_hint},
      {"annotations", no_metadata, label_hint},
      {"groups.labels", no_metadata, label_hint},
      {"groups.annotations", no_metadata, label_hint},
      {"schedule", absl::StrCat(words.submit_command, " runs the job once"),
       std::string(words.schedule_hint)},
      {"data", says(" moves no data for a job"),
       "copy it in the script, or use a shared file system"},
      {"groups.placement.node_selector", says("'s nodes have no labels"), use_features},
      {"groups.placement.tolerations", says("'s nodes have no taints"), use_features},
  };
}

std::optional<TimeLimit> TimeLimitOf(const v1::Job& job, absl::string_view title,
                                     absl::string_view deadline_hint, Report& report) {
  const bool use_deadline =
      job.has_deadline() &&
      (!job.has_time_limit() || job.deadline().seconds() < job.time_limit().seconds());
  if (job.has_deadline() && job.has_array()) {
    report.Add(
        Code::kBehaviorDiffers, "deadline",
        absl::StrCat(title,
                     " limits each element of an array, so all together may take longer than this"),
        std::string(deadline_hint));
  } else if (job.has_deadline()) {
    report.Add(Code::kConverted, "deadline",
               use_deadline ? "the deadline becomes the time limit"
                            : "the time limit ends the job no later than the deadline would");
  }
  if (use_deadline && job.has_time_limit()) {
    report.Add(Code::kConverted, "time_limit", "the shorter deadline takes its place");
  }
  if (use_deadline) return TimeLimit{job.deadline().seconds(), "deadline"};
  if (job.has_time_limit()) return TimeLimit{job.time_limit().seconds(), "time_limit"};
  return std::nullopt;
}

void ReportDefaults(const Directives& directives, const Profile& profile, Report& report) {
  for (const Directive& directive : directives.all()) {
    if (directive.field != kFromProfile) continue;
    report.AddAt(Code::kDefaultApplied, directive.place(),
                 absl::StrCat(directive.flag(),
                              directive.value ? " is " + Quoted(*directive.value) : " is set",
                              ByProfile(profile)));
  }
}

}  // namespace jobglot::batch
