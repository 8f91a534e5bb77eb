// Runs the two directions on the directives alone, whatever becomes of the body.
#ifndef JOBGLOT_TESTS_TRANSLATORS_BACKENDS_SLURM_DIRECTIVE_TESTING_H_
#define JOBGLOT_TESTS_TRANSLATORS_BACKENDS_SLURM_DIRECTIVE_TESTING_H_

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/backends/slurm/reader.h"
#include "translators/backends/slurm/writer.h"

namespace jobglot::batch::slurm::directive_testing {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

struct Reading {
  bool ok = false;
  v1::Job job;
  SourceMap origins;
  std::vector<std::string> findings;

  const v1::Container& container() const { return job.groups(0).containers(0); }
};

inline Reading ReadText(absl::string_view text) {
  Report report;
  const ParsedJob parsed = ReadBatchScript(text, {}, report).value_or(ParsedJob{});
  return {!report.has_errors(), parsed.job, parsed.origins, testing::Briefs(report.diagnostics())};
}

// Each line of `lines` is a directive; the first is on line 2.
inline Reading ReadOptions(absl::string_view lines) {
  return ReadText(absl::StrCat("#!/bin/bash\n#SBATCH ",
                               absl::StrJoin(absl::StrSplit(lines, '\n'), "\n#SBATCH "),
                               "\ntrue\n"));
}

struct Writing {
  bool ok = false;
  std::string script;
  // The directives, with spaces between.
  std::string options;
  std::vector<std::string> findings;
};

inline Writing WriteJob(const v1::Job& job, const std::string& body = "#!/bin/sh\ntrue\n") {
  Report report;
  Writing result;
  result.script = WriteBatchScript(job, body, {}, report).value_or("");
  result.ok = !report.has_errors();
  result.findings = testing::Briefs(report.diagnostics());
  for (absl::string_view line : absl::StrSplit(result.script, '\n')) {
    if (!absl::ConsumePrefix(&line, "#SBATCH ")) continue;
    absl::StrAppend(&result.options, result.options.empty() ? "" : " ", line);
  }
  return result;
}

}  // namespace jobglot::batch::slurm::directive_testing

#endif  // JOBGLOT_TESTS_TRANSLATORS_BACKENDS_SLURM_DIRECTIVE_TESTING_H_
