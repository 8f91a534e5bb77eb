// What a request and its profile accept.
#include <string>

#include "gmock/gmock.h"
#include "tests/translators/engine/requests.h"

namespace jobglot::requests {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Without a command, nothing on Slurm can write the file.
constexpr const char* kLosesItsFile =
    "job: {annotations: {a: b}, files: [{path: f}], groups: [{containers: [{image: i}]}]}, target: "
    "slurm";
// The reader warns of the second line.
constexpr const char* kRepeatsAnOption = "#!/bin/sh\n#SBATCH -t 1\n#SBATCH -t 2\ntrue\n";

TEST(Allow, TurnsARefusalIntoAWarning) {
  const Answer refused = Ask(kLosesItsFile);
  EXPECT_FALSE(refused.ok);
  EXPECT_EQ(refused.text, "");
  EXPECT_THAT(refused.Problems(), ElementsAre("FIELD_DROPPED files", "FIELD_DROPPED annotations"));
  EXPECT_THAT(refused.response.diagnostics(0).hint(), HasSubstr("--allow FIELD_DROPPED:files"));

  const Answer allowed = Ask(absl::StrCat(kLosesItsFile, ", allow: ['FIELD_DROPPED:files']"));
  ASSERT_TRUE(allowed.ok);
  const v1::Diagnostic& found = allowed.response.diagnostics(0);
  EXPECT_TRUE(found.allowed());
  EXPECT_EQ(found.severity(), v1::SEVERITY_WARNING);
  EXPECT_EQ(found.impact(), v1::IMPACT_RESULT);
  EXPECT_FALSE(allowed.response.diagnostics(1).allowed());
}

TEST(Allow, ExemptsAWarningFromStrict) {
  const auto passes = [](const char* entries) {
    return Ask(absl::StrCat(kLosesItsFile, ", strict: true, allow: ", entries)).ok;
  };
  EXPECT_FALSE(passes("['FIELD_DROPPED:files']"));
  EXPECT_TRUE(passes("['FIELD_DROPPED:files', 'FIELD_DROPPED:annotations']"));
  EXPECT_TRUE(passes("[all]"));
}

TEST(Allow, RefusesAWrongEntry) {
  const Answer answer =
      Ask("target: slurm, allow: [RESULT_LOST, CONFLICT, 'all:x', 'RENAMED:', '', RENAMED]",
          kRepeatsAnOption);
  EXPECT_THAT(answer.Problems(), ElementsAre("INVALID_VALUE allow[0]", "INVALID_VALUE allow[1]",
                                             "INVALID_VALUE allow[2]", "INVALID_VALUE allow[3]",
                                             "INVALID_VALUE allow[4]"));
  EXPECT_EQ(answer.response.diagnostics(0).hint(), "did you mean \"RESULTS_LOST\"?");

  auto request = RequestOf<v1::TranslateRequest>("target: slurm", kRepeatsAnOption);
  while (request.allow_size() <= 1000) request.add_allow("all");
  EXPECT_THAT(Ask(request).Problems(), ElementsAre("LIMIT_EXCEEDED allow"));
}

TEST(Allow, ComesFromTheTargetsProfileAlone) {
  const Engine engine = EngineWith("[{name: lax, allow: [DIRECTIVE_IGNORED]}]");
  EXPECT_TRUE(Ask("target: slurm, strict: true, profile: lax", kRepeatsAnOption, engine).ok);
  EXPECT_FALSE(
      Ask("target: slurm, strict: true, source_profile: lax", kRepeatsAnOption, engine).ok);
}

TEST(Allow, GivesEachTargetOfValidateTheVerdictOfTranslate) {
  const Engine engine = EngineWith(
      "[{name: lax, allow: [DIRECTIVE_IGNORED]}, {name: narrow, allow: "
      "['DIRECTIVE_IGNORED:--time']},"
      " {name: other, allow: [RENAMED]}]");
  const auto validate = [&](std::initializer_list<const char*> profiles) {
    auto request = RequestOf<v1::ValidateRequest>("strict: true", kRepeatsAnOption);
    for (const char* profile : profiles) {
      request.add_targets()->set_format("slurm");
      request.mutable_targets()->rbegin()->set_profile(profile);
    }
    v1::ValidateResponse response;
    EXPECT_EQ(engine.Validate(request, response), absl::OkStatus());
    for (const v1::Verdict& verdict : response.verdicts()) {
      const std::string fields =
          absl::StrCat("target: slurm, strict: true, profile: '", verdict.target().profile(), "'");
      EXPECT_EQ(verdict.valid(), Ask(fields, kRepeatsAnOption, engine).ok) << fields;
    }
    return response;
  };
  const v1::ValidateResponse mixed = validate({"", "lax", "other", "narrow"});
  EXPECT_FALSE(mixed.valid());
  EXPECT_TRUE(mixed.verdicts(1).valid());
  const v1::ValidateResponse agreed = validate({"lax", "narrow"});
  EXPECT_TRUE(agreed.valid());
  EXPECT_TRUE(agreed.diagnostics(0).allowed());
}

}  // namespace
}  // namespace jobglot::requests
