#include "translators/backends/slurm/writer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/fit_to_site.h"
#include "translators/backends/slurm/labels.h"
#include "translators/backends/slurm/large_array.h"
#include "translators/backends/slurm/native.h"
#include "translators/backends/slurm/partitions/applicant.h"
#include "translators/backends/slurm/releases.h"
#include "translators/backends/slurm/site_settings.h"
#include "translators/backends/slurm/syntax/arguments.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/backends/slurm/write_group.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/script.h"
#include "translators/batch/header/values.h"
#include "translators/batch/job_rules.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/launch/script_builder.h"

namespace jobglot::batch::slurm {
namespace {

void WriteJobName(const v1::Job& job, Directives& out, Report& report) {
  std::string name = job.name();
  if (!FitsOnLine(name)) {
    absl::c_replace_if(
        name, [](char c) { return !FitsOnLine(absl::string_view(&c, 1)); }, '_');
    report.Add(Code::kRenamed, "name",
               absl::StrCat("a directive is one line, so the job is named ", Quoted(name)));
  }
  SetIfStated(out, "job-name", name, "name");
}

void WriteTime(const v1::Job& job, Directives& out, Report& report) {
  const std::optional<TimeLimit> limit = TimeLimitOf(
      job, kTitle, "set native_configs.slurm.deadline to a time such as now+2hours", report);
  if (!limit) {
    if (HasSpelling(job, spelling::kTimeUnlimited)) out.Set("time", "UNLIMITED", "time_limit");
    return;
  }
  const auto [seconds, field] = *limit;
  const int64_t minutes = std::max<int64_t>(DivideUp(seconds, 60), 1);
  std::string time = FormatMinutes(minutes);
  if (!ParseSeconds(time)) {
    time = "UNLIMITED";
    report.Add(Code::kValueRounded, field,
               "Slurm counts no further than 68 years, so sets no limit");
  } else if (minutes * 60 != seconds) {
    report.Add(
        Code::kValueRounded, field,
        absl::StrCat(seconds, " seconds are rounded up to ", time, ", as Slurm counts minutes"));
  }
  out.Set("time", std::move(time), field);
}

void WriteArray(const v1::Job& job, Directives& out, Report& report) {
  if (!job.has_array()) return;
  const v1::Array& array = job.array();
  std::string text = FormatIndices(array);
  if (job.groups_size() > 1) {
    report.Add(Code::kUnsupported, "array", "Slurm has no arrays of jobs with several groups",
               "submit one job for each index");
  } else if (!ParseArray(text)) {
    report.Add(Code::kUnsupported, "array.indices",
               absl::StrCat("Slurm takes no index above ", kMaxArrayIndex),
               "use lower indices, and add an offset in the job");
  }
  if (HasSpelling(job, spelling::kArrayBrackets)) text = absl::StrCat("[", text, "]");
  if (array.has_max_running()) absl::StrAppend(&text, "%", array.max_running());
  out.Set("array", std::move(text), "array");
}

void WriteDependencies(const v1::Job& job, Directives& out, Report& report) {
  std::vector<v1::Dependency> known;
  for (int i = 0; i < job.dependencies_size(); ++i) {
    const v1::Dependency& dependency = job.dependencies(i);
    if (IsJobId(dependency.job())) {
      known.push_back(dependency);
    } else {
      report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, JoinPath("", "dependencies", i),
                 absl::StrCat("Slurm knows jobs by number, so this one does not wait for ",
                              Quoted(dependency.job())),
                 "submit it with `sbatch --dependency=afterok:NUMBER`");
    }
  }
  SetIfStated(out, "dependency",
              FormatDependencies(known, !HasSpelling(job, spelling::kDependenciesApart)),
              "dependencies");
}

void WriteLogPath(absl::string_view stream, const std::string& path, Directives& out,
                  Report& report) {
  const bool is_keyword = absl::EqualsIgnoreCase(path, "none");
  if (is_keyword) {
    report.Add(Code::kRenamed, JoinPath("logs", stream),
               R"(sbatch takes "none" for no file at all, so the path starts with "./")");
  }
  SetIfStated(out, stream, is_keyword ? "./" + path : path, JoinPath("logs", stream));
}

void WriteLogs(const v1::Job& job, Directives& out, Report& report) {
  if (!job.has_logs()) return;
  WriteLogPath("output", job.logs().output(), out, report);
  WriteLogPath("error", job.logs().error(), out, report);
  if (job.logs().has_append()) {
    out.Set("open-mode", job.logs().append() ? "append" : "truncate", "logs.append");
  }
}

void WriteUrgency(const v1::Job& job, Directives& out, Report& report) {
  if (job.suspended()) out.Set("hold", std::nullopt, "suspended");
  if (!job.has_priority()) return;
  const bool on_own_scale = IsReadFrom(job, "") || IsReadFrom(job, kManager);
  if (on_own_scale && job.priority() > 0) {
    out.Set("priority", absl::StrCat(job.priority()), "priority");
  } else {
    report.Add(Code::kFieldDropped, "priority", "this number is not on Slurm's scale of priorities",
               "set native_configs.slurm.qos or native_configs.slurm.nice");
  }
}

void WriteRequeue(const v1::Job& job, Directives& out, Report& report) {
  constexpr const char* kField = "retries.count_lost_nodes";
  if (!job.retries().count_lost_nodes()) {
    if (HasSpelling(job, spelling::kRequeue)) out.Set("requeue", std::nullopt, kField);
  } else if (job.retries().limit() == 0) {
    out.Set("no-requeue", std::nullopt, kField);
  } else {
    report.Add(Code::kConverted, kField,
               "Slurm starts the job again when a node is lost, and counts no failure for that");
  }
}

// A comment that the job or its site states comes first, since some sites charge jobs by it.
void WriteLabels(const v1::Job& job, const Profile* profile, Directives& out, Report& report) {
  if (job.labels().empty()) return;
  const google::protobuf::Struct* native = NativeConfigOf(job, kManager);
  const bool is_taken = (native != nullptr && native->fields().contains("comment")) ||
                        absl::c_any_of(SettingsOf(profile).defaults, [](const Directive& each) {
                          return each.name == "comment";
                        });
  std::string comment = CommentOf(job.labels());
  if (!is_taken && comment.size() <= kLongestComment)
    return out.Set("comment", std::move(comment), "labels");
  report.Add(Code::kFieldDropped, "labels",
             absl::StrCat("labels travel in the job's comment, which ",
                          is_taken ? "is set already" : "has no room for so many"),
             is_taken ? "remove the comment" : "keep them below 1,000 characters in all");
}

std::vector<Directives> ComponentsOf(const v1::Job& job, const Profile* profile, Report& report) {
  std::vector<Directives> components(job.groups_size());
  Directives& first = components.front();
  WriteJobName(job, first, report);
  SetIfStated(first, "account", job.account(), "account");
  bool has_memory = false;
  for (int i = 0; i < job.groups_size(); ++i) {
    SetIfStated(components[i], "partition", job.queue(), "queue");
    WriteGroupDirectives(job, i, has_memory, profile, components[i], report);
    has_memory |= components[i].Find("mem") != nullptr;
  }
  WriteTime(job, first, report);
  WriteArray(job, first, report);
  WriteDependencies(job, first, report);
  WriteUrgency(job, first, report);
  WriteRequeue(job, first, report);
  if (StartsInDirectory(job)) {
    SetIfStated(first, "chdir", job.groups(0).containers(0).working_directory(),
                ContainerId{}.Field("working_directory"));
  }
  WriteLogs(job, first, report);
  WriteLabels(job, profile, first, report);
  return components;
}

// Products and sums of counts that each fit may not.
void CheckValues(const Directives& component, Report& report) {
  for (const Directive& directive : component.all()) {
    constexpr size_t kDigitsOfLargestCount = 10;
    if (!directive.value || directive.value->size() < kDigitsOfLargestCount) continue;
    const OptionInfo* option = FindOption(directive.name).value_or(nullptr);
    if (option == nullptr || option->rule == nullptr || option->rule->accepts(*directive.value))
      continue;
    report.Add(
        Code::kInvalidValue, directive.field,
        absl::StrCat("Slurm does not take ", Quoted(*directive.value), " for --", option->name),
        absl::StrCat("it takes ", option->rule->expected, ", below 2^31"));
  }
}

void CheckExport(const Directives& first, absl::string_view body, Report& report) {
  const Directive* option = first.Find("export");
  if (option == nullptr || !absl::StrContains(body, launch::kExportAdvice) ||
      absl::StartsWithIgnoreCase(first.ValueOf("export"), "ALL"))
    return;
  // A list may name the variables that the job needs.
  const bool exports_none = absl::EqualsIgnoreCase(first.ValueOf("export"), "NONE") ||
                            absl::EqualsIgnoreCase(first.ValueOf("export"), "NIL");
  report.AddAt({Code::kBehaviorDiffers, exports_none ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
               option->place(),
               "the job takes secrets or files from the submitter's environment, which --export "
               "holds back",
               "set native_configs.slurm.export to ALL, or to those variables' names");
}

void AppendComponent(const Directives& component, std::string& script, Report& report) {
  for (const Directive& directive : component.all()) {
    if (!FitsOnLine(component.ValueOf(directive.name))) {
      report.Add(Code::kInvalidValue, directive.field,
                 absl::StrCat("--", directive.name, " cannot hold a line break or NUL"),
                 "write the value on one line");
    }
    AppendDirective(directive, script);
  }
}

// For a job whose array has been fitted.
absl::StatusOr<std::string> AddDirectives(const v1::Job& job, absl::string_view body,
                                          const Context& context, Report& report) {
  if (std::cmp_greater(job.groups_size(), kMaxComponents)) {
    report.Add(Code::kUnsupported, "groups",
               absl::StrCat("a heterogeneous job has at most ", kMaxComponents, " components"),
               "split the job");
    return report.status();
  }
  std::vector<Directives> components = ComponentsOf(job, context.profile, report);
  if (FirstForeignDirective(body) != 0 && !HasSpelling(job, spelling::kForeignDirectives)) {
    components.front().Set("ignore-pbs", std::nullopt, ContainerId{}.Field("script"));
  }
  ApplySiteOptions(job, context.profile, components, report);
  ApplyNativeOptions(job, components, report);
  for (Directives& component : components)
    FitToRelease(PartitionsOf(context).Version(), component, report);
  SettleSiteOptions(context.profile, components, report);
  CheckExport(components.front(), body, report);
  AdmitDirectives(job, PartitionsOf(context), components, report);

  const absl::string_view interpreter = body.substr(0, body.find('\n'));
  constexpr size_t kUsualDirectives = 500;
  std::string script;
  script.reserve(kUsualDirectives + body.size());
  absl::StrAppend(&script, interpreter, "\n");
  for (const Directives& component : components) {
    if (&component != &components.front()) script += "#SBATCH hetjob\n";
    if (!report.has_errors()) CheckValues(component, report);
    AppendComponent(component, script, report);
  }
  AppendInertLines(kHeader, kManager, body.substr(std::min(interpreter.size() + 1, body.size())),
                   script, report);
  if (report.has_errors()) return report.status();
  return script;
}

}  // namespace

absl::StatusOr<std::string> WriteBatchScript(const v1::Job& job, absl::string_view body,
                                             const Context& context, Report& report) {
  const std::optional<FittedArray> fitted = FitArray(job, body, PartitionsOf(context), report);
  return fitted ? AddDirectives(fitted->job, fitted->body, context, report)
                : AddDirectives(job, body, context, report);
}

}  // namespace jobglot::batch::slurm
