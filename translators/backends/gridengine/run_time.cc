#include "translators/backends/gridengine/run_time.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/gridengine/embedded.h"
#include "translators/backends/gridengine/options.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/values.h"
#include "translators/batch/log_names.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/array.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/shell/words.h"

namespace jobglot::batch::gridengine {
namespace {

namespace lines = jobglot::gridengine::embedded;

constexpr int32_t kRequeueStatus = 99;

void CompleteLog(absl::string_view field, absl::string_view letter, bool starts_at_home,
                 bool is_array, std::string& log, Report& report) {
  const absl::string_view name = shell::FileNameOf(log);
  if (!name.empty() && name.find_first_of(".%") == absl::string_view::npos && log != "/dev/null" &&
      !absl::EndsWith(log, "/")) {
    report.Add({Code::kAssumed, v1::IMPACT_PREREQUISITE}, field,
               absl::StrCat(Quoted(log),
                            " is taken for a file, though Grid Engine would also take a folder"),
               "if it is a folder, end it with \"/\"");
  }
  absl::string_view rest = log;
  const bool names_home = absl::ConsumePrefix(&rest, "$HOME/") || absl::ConsumePrefix(&rest, "~/");
  if (names_home ||
      (starts_at_home && absl::StrContains(log, '/') && !absl::StartsWith(log, "/"))) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, field,
               "the name starts from the home folder, which the target cannot say, so it starts "
               "from the submit folder",
               "give an absolute path, or add -cwd");
  }
  log = std::string(rest);
  CompleteLogName(absl::StrCat("%x.", letter, is_array ? "%A.%a" : "%j"), log);
}

void CompleteLogs(const Directives& natives, bool starts_at_home, v1::Job& job, Report& report) {
  v1::Logs& logs = *job.mutable_logs();
  CompleteLog("logs.output", "o", starts_at_home, job.has_array(), *logs.mutable_output(), report);
  if (IsYes(natives.ValueOf("j"))) {
    logs.clear_error();
  } else {
    CompleteLog("logs.error", "e", starts_at_home, job.has_array(), *logs.mutable_error(), report);
  }
  const auto is_new = [&](const std::string& log) {
    return log.empty() || log == "/dev/null" ||
           (job.has_array() ? absl::StrContains(log, "%A") && absl::StrContains(log, "%a")
                            : absl::StrContains(log, "%j"));
  };
  if (!is_new(logs.output()) || !is_new(logs.error())) logs.set_append(true);
}

// s_rt sends SIGUSR1 at its time, and -notify SIGUSR2 a minute before the end. Both end a script
// that does not handle them.
void PlanWarning(const Directives& natives, v1::Job& job, RunTime& run_time) {
  constexpr int64_t kNotifySeconds = 60;
  // Later releases of Grid Engine also count days.
  if (const std::optional<int64_t> days = ParseClock(natives.ValueOf("l.h_rt"), 1);
      days > 0 && !job.has_time_limit())
    job.mutable_time_limit()->set_seconds(*days);
  const int64_t soft = ParseTime(natives.ValueOf("l.s_rt")).value_or(0);
  const bool handles = Mentions(job.groups(0).containers(0), "trap ");
  if (soft > 0 && !job.has_time_limit())
    job.mutable_time_limit()->set_seconds(soft + (handles ? kNotifySeconds : 0));
  if (!handles || !job.has_time_limit()) return;
  if (soft > 0 && soft < job.time_limit().seconds()) {
    run_time.signal = absl::StrCat("USR1@", job.time_limit().seconds() - soft);
    run_time.signal_field = natives.Find("l.s_rt")->field;
  } else if (const Directive* notify = natives.Find("notify")) {
    job.mutable_time_limit()->set_seconds(job.time_limit().seconds() + kNotifySeconds);
    run_time.signal = absl::StrCat("USR2@", kNotifySeconds);
    run_time.signal_field = notify->field;
  }
}

void AddVariables(const v1::Job& job, absl::string_view environment, RunTime& run_time) {
  const std::string name = job.name().empty() ? "STDIN" : job.name();
  const std::string queue = job.queue().substr(0, job.queue().find_first_of(",@"));
  run_time.variables = {{"JOB_NAME", name},
                        {"REQUEST", name},
                        {"QUEUE", queue.empty() ? "all.q" : queue},
                        {"ENVIRONMENT", "BATCH"}};
  if (!environment.empty()) run_time.variables.emplace_back("PE", environment);
  const bool is_array = job.has_array();
  const v1::IndexRange range = is_array ? job.array().indices(0) : v1::IndexRange();
  const auto add = [&](const char* variable, int64_t value) {
    run_time.variables.emplace_back(variable, is_array ? absl::StrCat(value) : "undefined");
  };
  add("SGE_TASK_FIRST", range.first());
  // Even if the step never reaches it.
  add("SGE_TASK_LAST", std::max<int64_t>(range.last(), HighestIndex(job.array())));
  add("SGE_TASK_STEPSIZE", StepOf(range));
}

}  // namespace

RunTime PrepareRunTime(v1::Job& job, const Directives& natives, Report& report) {
  const v1::Container& container = job.groups(0).containers(0);
  const absl::string_view range = natives.ValueOf("pe");
  const absl::string_view environment =
      range.empty() ? natives.ValueOf("environment") : range.substr(0, range.find(' '));
  RunTime run_time;
  AddVariables(job, environment, run_time);
  run_time.starts_at_home = !HasSpelling(job, "gridengine:cwd") &&
                            (container.working_directory().empty() ||
                             container.working_directory() == job.submit_directory());
  run_time.lines = absl::StrCat(lines::kVariablesSh, environment.empty() ? "" : lines::kHostFileSh,
                                run_time.starts_at_home ? "SGE_CWD_PATH=${HOME:-/}\n" : "");
  absl::string_view shell = natives.ValueOf("S");
  shell = shell.substr(0, shell.find(','));
  run_time.shell = std::string(shell.substr(shell.find(':') + 1));
  if (const Directive* input = natives.Find("i")) {
    run_time.input = *input->value;
    if (run_time.input.find_first_of("$:") != std::string::npos)
      report.Add({Code::kNativeNotApplied, v1::IMPACT_RESULT}, input->field,
                 "the variables and hosts in this name are not filled in",
                 "redirect standard input in the script");
  }
  // Any program may exit so, but only a script that means to is worth the longer form.
  if (Mentions(container, "exit 99") || Mentions(container, "RESTARTED"))
    run_time.restart_on = {kRequeueStatus};
  PlanWarning(natives, job, run_time);
  if (const Directive* notify = natives.Find("notify");
      notify != nullptr && Mentions(container, "USR2")) {
    report.Add(
        Code::kBehaviorDiffers, notify->field,
        "a job that is cancelled gets SIGTERM, and not the SIGUSR2 that qdel would send first",
        "let the script's trap take TERM too");
  }
  CompleteLogs(natives, run_time.starts_at_home, job, report);
  if (absl::StrContains(job.queue(), '@')) {
    report.Add(Code::kFieldDropped, "queue", "the hosts after \"@\" are not chosen",
               "choose the nodes in the target's own terms");
    job.set_queue(
        std::string(absl::StripPrefix(job.queue().substr(0, job.queue().find('@')), "*")));
  }
  return run_time;
}

}  // namespace jobglot::batch::gridengine
