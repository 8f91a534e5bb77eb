#include "translators/backends/jobglot/backend.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "translators/core/check_job.h"
#include "translators/core/status_macros.h"
#include "translators/document/bind.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

namespace jobglot::neutral {
namespace {

class NeutralBackend final : public Backend {
 public:
  explicit NeutralBackend(NativeTextRules rules) : rules_(std::move(rules)) {}

  const BackendTraits& traits() const override { return traits_; }

  Likeness Recognize(const Sample& sample) const override {
    if (sample.objects.empty() || !sample.objects.front().api_version.empty())
      return Likeness::kNone;
    const std::vector<std::string>& keys = sample.objects.front().keys;
    if (std::find(keys.begin(), keys.end(), "groups") != keys.end()) return Likeness::kCertain;
    // So that a file whose "groups" is misspelt gets that said, rather than "unknown format".
    const bool any_field = std::any_of(keys.begin(), keys.end(), [](const std::string& key) {
      return key != "kind" && v1::Job::descriptor()->FindFieldByName(key) != nullptr;
    });
    return any_field ? Likeness::kPossible : Likeness::kNone;
  }

  absl::StatusOr<std::vector<ParsedJob>> Read(absl::string_view text, const Context& context,
                                              Report& report) const override {
    JOBGLOT_ASSIGN_OR_RETURN(
        std::vector<document::Node> documents,
        document::Parse(text, context.limits, report, document::Dialect::kJobglot));
    std::vector<ParsedJob> jobs(documents.size());
    for (size_t i = 0; i < documents.size(); ++i) {
      ApplyNativeTextRules(documents[i]);
      document::Bind(documents[i], "", jobs[i].job, report, &jobs[i].origins);
    }
    if (!report.has_errors()) return jobs;
    for (ParsedJob& parsed : jobs) CheckWhatWasRead(parsed, context, report);
    return report.status();
  }

  absl::StatusOr<std::vector<v1::Document>> Write(const v1::Job& job, const Context& /*context*/,
                                                  Report& /*report*/) const override {
    std::vector<v1::Document> documents(1);
    documents[0].set_name(absl::StrCat(job.name().empty() ? "job" : job.name(), ".jobglot.yaml"));
    documents[0].set_content(document::ToYaml(document::FromMessage(job)));
    return documents;
  }

 private:
  // To the job or a part of it, and to the parts below. Bind reports whatever has the wrong shape.
  void ApplyNativeTextRules(document::Node& part) const {
    for (document::Node& child : part.children()) {
      if (child.key() != "native_configs" && child.key() != "nativeConfigs") {
        ApplyNativeTextRules(child);
        continue;
      }
      // NOLINTNEXTLINE(misc-const-correctness): the rule changes it.
      for (document::Node& config : child.children()) {
        if (const auto rule = rules_.find(config.key()); rule != rules_.end()) rule->second(config);
      }
    }
  }

  // The engine checks only jobs that were read whole, but a user wants every problem at once.
  // What is missing is left out: it is most likely what was misspelt.
  static void CheckWhatWasRead(ParsedJob& parsed, const Context& context, Report& report) {
    Report further;
    further.set_origins(&parsed.origins);
    CheckJob(parsed.job, context.limits, further);
    for (v1::Diagnostic& diagnostic : further.Release()) {
      if (diagnostic.code() != InfoOf(Code::kMissingField).name)
        report.Adopt(std::move(diagnostic));
    }
  }

  NativeTextRules rules_;
  BackendTraits traits_{.name = "jobglot",
                        .description = "Jobglot's neutral job file",
                        .file_extension = ".yaml",
                        .document_separator = "---\n",
                        .neutral = true};
};

}  // namespace

std::shared_ptr<const Backend> NewBackend(NativeTextRules rules) {
  return std::make_shared<NeutralBackend>(std::move(rules));
}

}  // namespace jobglot::neutral
