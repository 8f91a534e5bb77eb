#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"
#include "translators/emulation/runtime_call.h"
#include "translators/launch/differences.h"
#include "translators/launch/pod_needs.h"
#include "translators/ray_job/driver_programs.h"
#include "translators/ray_job/entrypoint.h"
#include "translators/ray_job/env_vars.h"
#include "translators/ray_job/plan.h"
#include "translators/ray_job/work.h"
#include "translators/shell/quoting.h"

namespace jobglot::ray_job {
namespace {

using document::Node;

bool CarriesRuntime(const v1::Job& job, const Site& site) {
  return !site.has_pods && emulation::RunsUnderRuntime(job);
}

void ReportUnusedFields(const v1::Job& job, const Program& program, Report& report) {
  const auto note = [&](bool applies, absl::string_view field, const char* message,
                        Code code = Code::kConverted) {
    if (applies) report.Add(code, field, message);
  };
  const v1::Retries& retries = job.retries();
  const v1::TaskGroup& group = job.groups(0);
  note(retries.has_count_lost_nodes() && !retries.count_lost_nodes(), "retries.count_lost_nodes",
       "Ray fails a job whose entrypoint's node is lost, and does not start it again",
       Code::kAssumed);
  note(retries.in_place(), "retries.in_place", "without retries, this has no effect");
  note(retries.scope() == v1::RETRY_SCOPE_ELEMENT, "retries.scope",
       "there are no retries to count");
  for (const char* field : FieldsSetIn(group, {"replicas", "tasks", "tasks_per_replica"}))
    note(true, JoinPath("groups[0]", field), "the entrypoint runs once, and starts its own tasks");
  constexpr const char* kNoName = "an entrypoint has no name but the job's";
  note(!group.name().empty(), "groups[0].name", kNoName, Code::kRenamed);
  note(program.script.empty() && !group.containers(0).name().empty(), ContainerId{}.Field("name"),
       kNoName, Code::kRenamed);
  note(!program.script.empty() && group.has_termination_grace() &&
           launch::GraceOf(group) == launch::kUsualGraceSeconds,
       "groups[0].termination_grace", "this is the usual time to stop in");
}

Work WithoutDriver(const v1::Job& job, const Program& program, Report& report) {
  ReportUnusedFields(job, program, report);
  const v1::TaskGroup& group = job.groups(0);
  Work work;
  Node variables;
  if (program.script.empty()) {
    work.entrypoint = EntrypointOf(group.containers(0));
    for (const v1::EnvVar& each : group.containers(0).env()) {
      if (each.has_value()) variables.Add(each.name(), each.value());
    }
    if (group.has_termination_grace()) {
      variables.Add(kStopWaitVariable, absl::StrCat(launch::GraceOf(group)));
    }
  } else {
    work.entrypoint = absl::StrCat(kBashCall, shell::Quote(program.script));
    variables.Add(kStopWaitVariable, absl::StrCat(launch::GraceOf(group) + kCleanupSeconds));
  }
  work.entrypoint.insert(0, std::string(PreludeFor(job)));
  if (!program.images[0].empty()) work.runtime_env.Add("image_uri", program.images[0]);
  if (!variables.is_null()) work.runtime_env.Add("env_vars", std::move(variables));
  work.reservation = ReservationOf(job, 0, report);
  return work;
}

void ReportRetries(const v1::Job& job, const Program& program, Report& report) {
  if (job.retries().limit() == 0) return;
  if (job.kind() == v1::JOB_KIND_SERVICE) {
    report.Add(Code::kFieldDropped, "retries.limit", "a service is restarted without limit",
               "remove the limit, or make it a batch job");
    return;
  }
  if (job.retries().in_place() && !program.script.empty() && !job.retries().exit_rules().empty()) {
    report.Add(Code::kBehaviorDiffers, "retries.in_place",
               "with exit rules, a retry starts all containers again, with new scratch volumes",
               "keep on a claim what the next attempt needs");
    return;
  }
  const bool several =
      job.has_array() || job.groups_size() > 1 || ShapeOf(job.groups(0)).replicas > 1;
  if (job.retries().in_place() && !program.script.empty() && several &&
      RetryScopeOf(job) == v1::RETRY_SCOPE_JOB) {
    report.Add(Code::kConverted, "retries.scope",
               "each replica counts its own restarts, and the first to use them up stops the job");
  }
}

// Whether the replicas are the pods of an indexed Job, and no container runtime names them.
bool NeedsHostNames(const v1::Job& job, const Site& site) {
  const v1::Container& first = job.groups(0).containers(0);
  return launch::IndexInHostName(job.groups(0)) != v1::FACT_UNSPECIFIED && !job.name().empty() &&
         (first.image().empty() || site.launch.runtime == launch::ContainerRuntime::kNone);
}

Work WithDriver(const v1::Job& job, const Site& site, const Program& program, Report& report) {
  ReportRetries(job, program, report);
  int64_t grace = 0;
  for (const v1::TaskGroup& group : job.groups()) grace = std::max(grace, launch::GraceOf(group));
  Work work = {.entrypoint = EntrypointFor(WritePlan(job, program, report))};
  Node& variables = work.runtime_env.At("env_vars");
  variables.Add(kStopWaitVariable, absl::StrCat(grace + 2 * kCleanupSeconds));
  if (NeedsHostNames(job, site)) variables.Add(kHostNameVariable, ToDnsLabel(job.name()));
  AddHelpers(/*compress=*/CarriesRuntime(job, site), variables);
  return work;
}

// The size of the user's text that the entrypoint must hold, before it is quoted.
size_t LeastEntrypointBytes(const v1::Job& job, const Program& program) {
  if (!program.script.empty()) return program.script.size();
  size_t bytes = 0;
  for (const v1::TaskGroup& group : job.groups()) {
    const v1::Container& container = group.containers(0);
    bytes += container.script().size() + container.wrapper().size();
    for (const auto* words : {&container.command(), &container.args()}) {
      for (const std::string& word : *words) bytes += word.size();
    }
  }
  return bytes;
}

// Ray passes the entrypoint as one argument.
bool CheckEntrypointSize(size_t bytes, Report& report) {
  if (bytes <= kMaxArgumentBytes) return true;
  report.Add(Code::kLimitExceeded, ContainerId{}.Field(),
             absl::StrCat("the entrypoint would have at least ", bytes,
                          " bytes, and Linux allows an argument only 128 KiB"),
             "keep long scripts and data in files, on the nodes or in runtime_env.working_dir");
  return false;
}

// Ray passes the runtime_env as one argument too, in JSON within JSON.
void CheckVariablesSize(const Work& work, Report& report) {
  constexpr size_t kAroundVariable = 12;
  constexpr size_t kRaysOwn = 4096;
  size_t bytes = kRaysOwn;
  for (const Node& each : Below(work.runtime_env, {"env_vars"}).children()) {
    bytes += each.key().size() + each.text().size() + kAroundVariable;
  }
  if (bytes > kMaxArgumentBytes) {
    report.Add(Code::kLimitExceeded, ContainerId{}.Field("env"),
               "Ray passes all variables as one argument, and Linux allows that only 128 KiB",
               "keep large values in a file");
  }
}

}  // namespace

bool NeedsDriver(const v1::Job& job) {
  const bool has_fact = AnyVariable(job, [](const v1::EnvVar& variable) {
    return variable.has_fact() && variable.fact() != v1::FACT_NAMESPACE;
  });
  return has_fact || job.groups_size() > 1 || ShapeOf(job.groups(0)).replicas != 1 ||
         job.has_array() || job.has_time_limit() || job.has_deadline() ||
         job.retries().limit() > 0 || !job.retries().exit_rules().empty() ||
         job.kind() == v1::JOB_KIND_SERVICE;
}

Work WriteWork(const v1::Job& given, const Site& site, const Profile* profile, Report& report) {
  const bool carries_runtime = CarriesRuntime(given, site);
  const std::optional<v1::Job> unpacked =
      carries_runtime ? std::optional(WithUnpackedRuntime(given, site)) : std::nullopt;
  const v1::Job& job = unpacked ? *unpacked : given;
  const Program program = WriteProgram(job, site, report);
  // The driver's plan takes over a hundred bytes of memory for each line, so this comes first.
  if (!CheckEntrypointSize(LeastEntrypointBytes(job, program), report)) return {};
  Work work = NeedsDriver(job) ? WithDriver(job, site, program, report)
                               : WithoutDriver(job, program, report);
  if (!NeedsDriver(job)) launch::ReportSidecarsStopEarly(job.groups(0), 0, report);
  if (carries_runtime) AddRuntimeVariable(job, profile, work.runtime_env.At("env_vars"), report);
  CheckVariablesSize(work, report);
  CheckEntrypointSize(work.entrypoint.size(), report);
  return work;
}

}  // namespace jobglot::ray_job
