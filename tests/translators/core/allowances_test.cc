#include "translators/core/allowances.h"

#include <string>
#include <tuple>
#include <vector>

#include "gmock/gmock.h"
#include "tests/support/testing.h"

namespace jobglot {
namespace {

constexpr Finding kWrongResult = {Code::kFieldDropped, v1::IMPACT_RESULT};

TEST(Impact, GivesTheSeverity) {
  for (const auto& [finding, impact, severity] :
       std::vector<std::tuple<Finding, v1::Impact, v1::Severity>>{
           {Code::kRenamed, v1::IMPACT_NONE, v1::SEVERITY_INFO},
           {Code::kQueueInactive, v1::IMPACT_HANDLING, v1::SEVERITY_WARNING},
           {Code::kHostDependency, v1::IMPACT_PREREQUISITE, v1::SEVERITY_WARNING},
           {Code::kResultsLost, v1::IMPACT_RESULT, v1::SEVERITY_ERROR},
           {{Code::kResultsLost, v1::IMPACT_NONE}, v1::IMPACT_NONE, v1::SEVERITY_INFO},
           {{Code::kConflict, v1::IMPACT_NONE}, v1::IMPACT_UNSPECIFIED, v1::SEVERITY_ERROR}}) {
    Report report;
    report.Add(finding, "a", "m");
    EXPECT_EQ(report.diagnostics()[0].impact(), impact) << InfoOf(finding.code).name;
    EXPECT_EQ(report.diagnostics()[0].severity(), severity) << InfoOf(finding.code).name;
  }
}

TEST(Refusal, CountsOnlyAtTheEndAndSaysHowToAllowIt) {
  Report report;
  report.Add(kWrongResult, "volumes[0]", "m", "mend it");
  EXPECT_FALSE(report.has_errors());
  report.EnforceRefusals();
  EXPECT_EQ(report.status().message(),
            "volumes[0]: m (mend it; or accept this with --allow 'FIELD_DROPPED:volumes[0]')");
}

TEST(Allowances, MatchACodeAndWholeStepsOfAPath) {
  v1::Diagnostic found;
  testing::FillFromYaml("{code: X, path: 'spec.volumes[2].nfs', field: groups.mounts}", found);
  for (const char* entry : {"all", "X", "X:spec", "X:spec.volumes", "X:groups.mounts"})
    EXPECT_TRUE(Allowances({entry}).Accepts(found)) << entry;
  for (const char* entry : {"Y", "XY", "Y:spec", "X:spe", "X:spec.volumes[1]", "X:groups.mounts.a"})
    EXPECT_FALSE(Allowances({entry}).Accepts(found)) << entry;
}

TEST(Allowances, NeverCoverAHardError) {
  const Allowances all({"all"});
  Report report;
  report.set_allowances(&all);
  report.Add(Code::kConflict, "a", "m");
  EXPECT_TRUE(report.has_errors());
  EXPECT_FALSE(report.diagnostics()[0].allowed());
}

// Whether a call fails that finds `first` and then `last`, with room for `capacity` diagnostics.
bool Refuses(int capacity, Finding first, Finding last, const char* entry, bool strict) {
  const Allowances allowances({entry});
  Report report(capacity);
  report.set_allowances(&allowances);
  report.Add(first, "first", "m");
  report.Add(last, "last", "m");
  if (strict) report.RefuseLoss();
  report.EnforceRefusals();
  return !report.status().ok();
}

TEST(Refusal, DoesNotDependOnTheRoomInTheReport) {
  const std::vector<Finding> findings = {Code::kAssumed, Code::kFieldDropped, kWrongResult};
  for (const Finding first : findings) {
    for (const Finding last : findings) {
      for (const char* entry : {"all", "ASSUMED", "FIELD_DROPPED:first", "FIELD_DROPPED:last"}) {
        for (const bool strict : {false, true}) {
          const bool refused = Refuses(2, first, last, entry, strict);
          EXPECT_EQ(Refuses(1, first, last, entry, strict), refused) << entry << strict;
          EXPECT_EQ(Refuses(0, first, last, entry, strict), refused) << entry << strict;
        }
      }
    }
  }
  EXPECT_TRUE(Refuses(0, Code::kAssumed, kWrongResult, "FIELD_DROPPED:first", false));
  EXPECT_FALSE(Refuses(0, Code::kAssumed, kWrongResult, "FIELD_DROPPED:last", true));
}

}  // namespace
}  // namespace jobglot
