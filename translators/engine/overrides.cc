#include "translators/engine/overrides.h"

#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/engine/site_names.h"

namespace jobglot {
namespace {

void OverrideJob(const v1::Overrides& overrides, const Input& input, const Registry& backends,
                 ParsedJob& parsed, Report& report) {
  const auto record = [&](const std::string& field) {
    parsed.origins.Record(field, {JoinPath("overrides", field)});
  };
  if (!overrides.name().empty()) record("name");
  if (!overrides.namespace_().empty()) record("namespace");
  if (!overrides.queue().empty()) record("queue");
  for (const auto& [key, value] : overrides.labels()) record(JoinPath("labels", key));
  SetNames(overrides, input.source, backends, parsed.job, report);
  if (!overrides.queue().empty() && input.profile != nullptr)
    RenameQueues(parsed.job, *input.profile, /*to_site=*/false, report);
}

void CheckNamesStayApart(const Input& input, Report& report) {
  std::map<absl::string_view, absl::string_view> namespaces;
  for (const ParsedJob& parsed : input.jobs) {
    const v1::Job& job = parsed.job;
    if (namespaces.emplace(job.name(), job.namespace_()).first->second == job.namespace_())
      continue;
    return report.AddAt(Code::kConflict, {"overrides.namespace"},
                        absl::StrCat("two jobs are named ", Quoted(job.name()),
                                     ", and in one namespace the second would replace the first"),
                        "rename one, or translate them apart");
  }
}

}  // namespace

void CheckOverrides(const v1::Overrides& overrides, Report& report) {
  const auto check = [&](absl::string_view field, const std::string& text) {
    constexpr size_t kLongest = 1024;
    if (text.size() > kLongest) {
      report.AddAt(
          Code::kLimitExceeded, {JoinPath("overrides", field)},
          absl::StrCat("this has ", text.size(), " bytes, more than the limit of ", kLongest),
          "shorten it");
    } else if (absl::StrContains(text, '\0')) {
      report.AddAt(Code::kInvalidValue, {JoinPath("overrides", field)},
                   "the text holds a NUL character", "remove it");
    }
  };
  check("name", overrides.name());
  check("namespace", overrides.namespace_());
  check("queue", overrides.queue());
  for (const auto* label : SortedEntries(overrides.labels())) {
    if (label->first.empty()) {
      report.AddAt(Code::kMissingField, {"overrides.labels"}, "a label has no key",
                   "write KEY=VALUE");
    }
    check("labels", label->first);
    check(JoinPath("labels", label->first), label->second);
  }
}

void ApplyOverrides(const v1::Overrides& overrides, const Registry& backends, Input& input,
                    Report& report) {
  if (!overrides.name().empty() && input.jobs.size() > 1) {
    report.AddAt(
        Code::kConflict, {"overrides.name"},
        absl::StrCat("the file holds ", input.jobs.size(), " jobs, which cannot share a name"),
        "translate one job at a time, or leave their names as they are");
  }
  report.Spend(overrides.ByteSizeLong() * (input.jobs.size() - 1));
  if (!overrides.namespace_().empty()) CheckNamesStayApart(input, report);
  if (report.has_errors()) return;
  for (ParsedJob& parsed : input.jobs) {
    report.set_origins(input.OriginsOf(parsed));
    OverrideJob(overrides, input, backends, parsed, report);
  }
  report.set_origins(nullptr);
}

}  // namespace jobglot
