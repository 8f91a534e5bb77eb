#include "translators/core/report.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/core/field_rules.h"

namespace jobglot {
namespace {

using testing::Briefs;
using ::testing::ElementsAre;

TEST(Report, PointsIntoTheSource) {
  SourceMap origins;
  origins.Record("", {"", 1});
  origins.Record("logs.output", {"--output", 4});
  origins.Record("groups[0].containers[0]", {"spec.containers[0]", 7});
  origins.RecordLines("script", 1, {"body", 1});
  origins.RecordLines("script", 2, {"body", 10});
  Report report;
  report.set_origins(&origins);
  report.Add(Code::kFieldDropped, "logs", "m");
  report.Add(Code::kFieldDropped, "groups[0].containers[0].image", "m");
  report.AddAtLine(Code::kFieldDropped, "script", 4, "m");
  EXPECT_THAT(Briefs(report.diagnostics()),
              ElementsAre("FIELD_DROPPED --output:4", "FIELD_DROPPED spec.containers[0]:7",
                          "FIELD_DROPPED body:12"));
  EXPECT_EQ(report.diagnostics()[0].field(), "logs");
}

TEST(Report, KeepsErrorsWhenItIsFull) {
  Report report(2);
  report.Add(Code::kAssumed, "a", "m");
  report.Add(Code::kFieldDropped, "b", "m");
  report.Add(Code::kConflict, "c", "m");
  const std::vector<v1::Diagnostic> kept = report.Release();
  EXPECT_THAT(Briefs(kept), ElementsAre("ASSUMED a", "CONFLICT c", "MORE_DIAGNOSTICS "));
  EXPECT_EQ(kept.back().severity(), v1::SEVERITY_WARNING);
}

TEST(Report, AddsUpWhatOtherReportsLeftOut) {
  Report first(1);
  for (int i = 0; i < 4; ++i) first.Add(Code::kAssumed, "a", "m");
  Report both(1);
  both.Add(Code::kAssumed, "b", "m");
  for (v1::Diagnostic& each : first.Release()) both.Adopt(std::move(each));
  EXPECT_EQ(both.Release().back().omitted(), 4);
}

TEST(Report, RefusesALossThatDidNotFit) {
  Report report(1);
  report.Add(Code::kAssumed, "a", "m");
  report.RefuseLoss();
  EXPECT_TRUE(report.status().ok());
  report.Add(Code::kFieldDropped, "b", "m");
  report.RefuseLoss();
  EXPECT_EQ(report.status().code(), absl::StatusCode::kInvalidArgument);
}

TEST(Quoted, KeepsUsersTextHarmless) {
  EXPECT_EQ(Quoted("a\n\x1b[2J\xFF東"), R"("a\n\x1b[2J\xff東")");
  EXPECT_LT(Quoted(std::string(5000, 'x')).size(), 100);
}

TEST(FieldRules, ReportEachPlaceWhereAFieldIsSet) {
  const FieldRules rules = {
      {"account", "m", "h"}, {"queue", "m", "h"}, {"groups.containers.ports", "m", "h"}};
  Report report;
  rules.Apply(testing::JobOf(R"({queue: q, groups: [{}, {containers: [{}, {ports: [{port: 1}]}],
                                                       init_containers: [{ports: [{port: 2}]}]}]})"),
              report);
  EXPECT_THAT(Briefs(report.diagnostics()),
              ElementsAre("FIELD_DROPPED queue", "FIELD_DROPPED groups[1].containers[1].ports",
                          "FIELD_DROPPED groups[1].init_containers[0].ports"));
}

TEST(Codes, AreAllInTheManual) {
  constexpr absl::string_view kHeading = "| Code | Usual impact | Meaning |\n| --- | --- | --- |\n";
  const std::string page = testing::ReadFile("docs/interfaces/diagnostics.md");
  ASSERT_THAT(page, ::testing::HasSubstr(std::string(kHeading)));
  std::string expected = page.substr(0, page.find(std::string(kHeading)) + kHeading.size());
  for (const CodeInfo& info : AllCodes()) {
    const absl::string_view impact =
        info.impact == v1::IMPACT_UNSPECIFIED
            ? "error"
            : absl::StripPrefix(v1::Impact_Name(info.impact), "IMPACT_");
    absl::StrAppend(&expected, "| `", info.name, "` | ", absl::AsciiStrToLower(impact), " | ",
                    info.meaning, " |\n");
  }
  testing::ExpectFileHolds("docs/interfaces/diagnostics.md", expected);
}

TEST(JoinPath, DoesNotCopyALongKeyIntoEachPathBelowIt) {
  const std::string cut = JoinPath("a", std::string(100'000, 'k'));
  EXPECT_EQ(cut, "a." + std::string(510, 'k') + "...");
  EXPECT_EQ(JoinPath(JoinPath(cut, "b"), "c", 1), cut);
}

}  // namespace
}  // namespace jobglot
