#include "translators/backends/jobglot/backend.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "translators/core/check_job.h"
#include "translators/core/status_macros.h"
#include "translators/document/bind.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

namespace jobglot::neutral {
namespace {

Likeness Recognize(const Sample& sample) {
  if (sample.objects.empty() || !sample.objects.front().api_version.empty()) return Likeness::kNone;
  const std::vector<std::string>& keys = sample.objects.front().keys;
  if (std::find(keys.begin(), keys.end(), "groups") != keys.end()) return Likeness::kCertain;
  // So that a file whose "groups" is misspelt gets that said, rather than "unknown format".
  const bool any_field = std::any_of(keys.begin(), keys.end(), [](const std::string& key) {
    return key != "kind" && v1::Job::descriptor()->FindFieldByName(key) != nullptr;
  });
  return any_field ? Likeness::kPossible : Likeness::kNone;
}

// Applies the rules to the native settings of a job and of all its parts.
void ApplyNativeTextRules(const NativeTextRules& rules, document::Node& part) {
  for (document::Node& child : part.children()) {
    if (child.key() != "native_configs" && child.key() != "nativeConfigs") {
      ApplyNativeTextRules(rules, child);
      continue;
    }
    // NOLINTNEXTLINE(misc-const-correctness): the rule changes it.
    for (document::Node& config : child.children()) {
      if (const auto rule = rules.find(config.key()); rule != rules.end()) rule->second(config);
    }
  }
}

// The engine checks only jobs that were read whole, but a user wants every problem at once.
// Missing fields are not reported, since they are most likely the ones that were misspelt.
void CheckWhatWasRead(ParsedJob& parsed, const Context& context, Report& report) {
  Report further;
  further.set_origins(&parsed.origins);
  CheckJob(parsed.job, context.limits, further);
  for (v1::Diagnostic& diagnostic : further.Release()) {
    if (diagnostic.code() != InfoOf(Code::kMissingField).name) report.Adopt(std::move(diagnostic));
  }
}

absl::StatusOr<std::vector<ParsedJob>> ReadJobFile(const NativeTextRules& rules,
                                                   absl::string_view text, const Context& context,
                                                   Report& report) {
  JOBGLOT_ASSIGN_OR_RETURN(std::vector<document::Node> documents,
                           document::ParseOnce(text, context, report, document::Dialect::kJobglot));
  std::vector<ParsedJob> jobs(documents.size());
  for (size_t i = 0; i < documents.size(); ++i) {
    ApplyNativeTextRules(rules, documents[i]);
    document::Bind(documents[i], "", jobs[i].job, report, &jobs[i].origins);
  }
  if (!report.has_errors()) return jobs;
  for (ParsedJob& parsed : jobs) CheckWhatWasRead(parsed, context, report);
  return report.status();
}

absl::StatusOr<std::vector<v1::Document>> WriteJobFile(const v1::Job& job,
                                                       const Context& /*context*/, Report& report) {
  std::vector<v1::Document> documents(1);
  documents[0].set_name(absl::StrCat(job.name().empty() ? "job" : job.name(), ".jobglot.yaml"));
  documents[0].set_content(document::ToYaml(document::FromMessage(job), report));
  return documents;
}

}  // namespace

Backend NewBackend(NativeTextRules rules) {
  return {
      .traits = {.name = std::string(kNeutralFormat),
                 .description = "Jobglot's neutral job file",
                 .file_extension = ".yaml",
                 .document_separator = "---\n"},
      .format = {.recognize = Recognize,
                 .read = std::bind_front(ReadJobFile, std::move(rules)),
                 .write = WriteJobFile},
  };
}

}  // namespace jobglot::neutral
