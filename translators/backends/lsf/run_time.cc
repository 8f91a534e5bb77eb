#include "translators/backends/lsf/run_time.h"

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/backends/lsf/embedded.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/spellings.h"
#include "translators/batch/header/values.h"
#include "translators/batch/log_names.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/array.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"

namespace jobglot::batch::lsf {
namespace {

std::vector<int32_t> RequeueStatuses(const Directives& natives, Report& report) {
  std::vector<int32_t> statuses;
  for (const absl::string_view word :
       absl::StrSplit(natives.ValueOf("Q"), ' ', absl::SkipEmpty())) {
    constexpr int kHighestStatus = 255;
    const int32_t status = ParseCount(word).value_or(0);
    if (status < 1 || status > kHighestStatus) {
      report.Add({Code::kNativeNotApplied, v1::IMPACT_RESULT}, natives.Find("Q")->field,
                 "only plain exit statuses can run the job again",
                 "list them, as in -Q \"99 100\"");
      return {};
    }
    statuses.push_back(status);
  }
  return statuses;
}

}  // namespace

RunTime PrepareRunTime(v1::Job& job, const Directives& natives, Report& report) {
  RunTime run_time = {
      .variables = {{"LSB_JOBNAME", job.name().empty() ? "job" : job.name()},
                    {"LSB_QUEUE", job.queue().empty()
                                      ? "normal"
                                      : job.queue().substr(0, job.queue().find(','))}},
      .lines = std::string(jobglot::lsf::embedded::kVariablesSh),
      .restart_on = RequeueStatuses(natives, report)};
  if (!job.account().empty()) run_time.variables.emplace_back("LSB_PROJECT_NAME", job.account());
  if (job.has_array())
    run_time.variables.emplace_back("LSB_JOBINDEX_END", absl::StrCat(HighestIndex(job.array())));
  if (job.has_array())
    run_time.variables.emplace_back("LSB_JOBINDEX_STEP",
                                    absl::StrCat(StepOf(job.array().indices(0))));
  if (const Directive* input = natives.Find("i")) {
    run_time.input = *input->value;
    if (absl::StrContains(run_time.input, '%'))
      report.Add({Code::kNativeNotApplied, v1::IMPACT_RESULT}, input->field,
                 "the signs in this name are not filled in",
                 "redirect standard input in the script");
  }
  if (!HasSpelling(job, "lsf:env") || natives.Find("env.all") != nullptr)
    AddSpelling(job, kExportsEnvironment);
  const std::string number = job.has_array() ? "%A.%a" : "%j";
  if (!job.logs().output().empty())
    CompleteLogName(number + ".out", *job.mutable_logs()->mutable_output());
  if (!job.logs().error().empty())
    CompleteLogName(number + ".err", *job.mutable_logs()->mutable_error());
  // A file that is named after the job is a new one anyway.
  const auto is_new = [](const std::string& log) {
    return log.empty() || absl::StrContains(log, "%j") || absl::StrContains(log, "%A.%a");
  };
  if (job.has_logs() && is_new(job.logs().output()) && is_new(job.logs().error()))
    job.mutable_logs()->clear_append();
  for (v1::Dependency& dependency : *job.mutable_dependencies()) {
    if (std::string id = PlainJobId(dependency.job());
        !id.empty() && !absl::StrContains(dependency.job(), '.'))
      dependency.set_job(std::move(id));
  }
  return run_time;
}

}  // namespace jobglot::batch::lsf
