// Sends files of the batch managers through the engine, as a caller would.
#ifndef JOBGLOT_TESTS_TRANSLATORS_BATCH_DIALECT_TESTING_H_
#define JOBGLOT_TESTS_TRANSLATORS_BATCH_DIALECT_TESTING_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/config/configuration.h"
#include "translators/config/load.h"
#include "translators/engine/engine.h"

namespace jobglot::batch::dialect_testing {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;

struct Outcome {
  std::string text;
  // "CODE path:line" of each warning and of each error.
  std::vector<std::string> warnings;
  std::vector<std::string> errors;

  std::vector<std::string> lines() const { return absl::StrSplit(text, '\n'); }
};

// `more` holds further fields of the request, as YAML. `site` is the one profile's, for both sides.
inline Outcome Translate(absl::string_view text, absl::string_view from, absl::string_view to,
                         absl::string_view more = "{}", absl::string_view site = "") {
  v1::TranslateRequest request;
  testing::FillFromYaml(more, request);
  request.mutable_source()->set_content(std::string(text));
  request.mutable_source()->set_format(std::string(from));
  request.set_target(std::string(to));
  config::Configuration configuration;
  if (!site.empty()) {
    configuration = configuration.With({std::make_shared<const config::Source>(config::SourceOfFile(
        {"site.yaml", absl::StrCat("profiles: [{name: site, ", site, "}]")}))});
    EXPECT_EQ(config::RequireValid(configuration), absl::OkStatus());
    request.set_profile("site");
    request.set_source_profile("site");
  }
  v1::TranslateResponse response;
  Engine(configuration.MakeCatalog()).Translate(request, response).IgnoreError();
  Outcome outcome = {testing::Joined(response, "---\n")};
  for (const v1::Diagnostic& each : response.diagnostics()) {
    if (each.severity() == v1::SEVERITY_WARNING) outcome.warnings.push_back(testing::Brief(each));
    if (each.severity() == v1::SEVERITY_ERROR) outcome.errors.push_back(testing::Brief(each));
  }
  return outcome;
}

inline std::string Script(absl::string_view header, absl::string_view commands = "true\n") {
  return absl::StrCat("#!/bin/bash\n", header, "\n", commands);
}

// The file after a trip through the neutral format.
inline Outcome RoundTrip(absl::string_view text, absl::string_view format) {
  const Outcome neutral = Translate(text, format, "jobglot");
  EXPECT_THAT(neutral.errors, IsEmpty()) << text;
  return Translate(neutral.text, "jobglot", format);
}

// The options that sbatch gets for the script, without their "#SBATCH --".
inline std::vector<std::string> SlurmOptions(absl::string_view text, absl::string_view format,
                                             absl::string_view site = "") {
  const Outcome outcome = Translate(text, format, "slurm", "{}", site);
  EXPECT_THAT(outcome.errors, IsEmpty()) << text;
  std::vector<std::string> options;
  for (const std::string& line : outcome.lines()) {
    if (line.starts_with("#SBATCH --")) options.push_back(line.substr(line.find("--") + 2));
  }
  return options;
}

}  // namespace jobglot::batch::dialect_testing

#endif  // JOBGLOT_TESTS_TRANSLATORS_BATCH_DIALECT_TESTING_H_
