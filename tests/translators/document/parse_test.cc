#include "translators/document/parse.h"

#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/document/emit.h"

namespace jobglot::document {
namespace {

// The documents as JSON, then the diagnostics.
std::string Parsed(absl::string_view text, Dialect dialect = Dialect::kKubectl,
                   const Limits& limits = {}) {
  Report report;
  std::vector<std::string> parts;
  for (const Node& node : Parse(text, limits, report, dialect).value_or(std::vector<Node>())) {
    parts.push_back(ToCompactJson(node));
  }
  for (const std::string& brief : testing::Briefs(report.diagnostics())) parts.push_back(brief);
  return absl::StrJoin(parts, " ");
}

// The expected values are what kubectl 1.34 prints for these texts.
TEST(Parse, TypesScalarsAsKubectlDoes) {
  EXPECT_EQ(
      Parsed(
          "[0750, 0o17, 0b11, 0X1f, 08, 1e3, .5, +1, 1_000, -0b1, n, Off, TRUE, ~, !!binary aGk=]"),
      R"([488, 15, 3, 31, 8, 1000, 0.5, 1, 1000, -1, false, false, true, null, "hi"])");
  EXPECT_EQ(Parsed("- 1:30\n- 2024-01-01\n- yEs\n- 1e400\n- _1\n- '7'\n- !!str 7"),
            R"(["1:30", "2024-01-01", "yEs", "1e400", "_1", "7", "7"])");
}

TEST(Parse, FollowsTheDialectForKeysAndMerges) {
  const std::string text =
      "- &b {a: 1, c: 1}\n- &d {a: 2, e: 2}\n- a: own\n  <<: [*b, *d]\n  c: own\n  y: 1";
  const std::string anchors = R"([{"a": 1, "c": 1}, {"a": 2, "e": 2}, )";
  EXPECT_EQ(Parsed(text),
            anchors + R"({"a": 1, "c": "own", "e": 2, "true": 1}] DUPLICATE_KEY a:3)");
  EXPECT_EQ(Parsed(text, Dialect::kPlain),
            anchors + R"({"a": "own", "c": "own", "e": 2, "y": 1}])");
}

TEST(ParseOnce, TakesOverWhatDetectionParsedForTheSameDialect) {
  const auto first_key = [](absl::string_view detected, Dialect dialect) {
    class Parsed parsed(detected, {});
    Report report;
    return ParseOnce("again: 1", {.parsed = &parsed}, report, dialect)->front().children()[0].key();
  };
  EXPECT_EQ(first_key("on: 1", Dialect::kPlain), "on");
  EXPECT_EQ(first_key("on: 1", Dialect::kJobglot), "on");
  EXPECT_EQ(first_key("{on: 1, apiVersion: v1}", Dialect::kKubectl), "true");
  EXPECT_EQ(first_key("{on: 1, apiVersion: v1}", Dialect::kPlain), "again");
}

TEST(Parse, ReportsARepeatedKeyInMapsOfAnySize) {
  EXPECT_EQ(Parsed("a: 1\na: 2"), R"({"a": 2} DUPLICATE_KEY a:2)");
  std::string large;
  for (int i = 0; i < 100; ++i) absl::StrAppend(&large, "k", i, ": 1\n");
  EXPECT_THAT(Parsed(large + "k3: 2"), ::testing::EndsWith(R"("k99": 1} DUPLICATE_KEY k3:101)"));
}

TEST(Parse, ReadsJsonThatYamlRefuses) {
  EXPECT_EQ(Parsed("{\n\t\"a\":\"\\ud83d\\ude00\\/\"}\n{\"b\": [1.5, null]}"),
            R"({"a": "😀/"} {"b": [1.5, null]})");
  EXPECT_EQ(testing::ParseOne("{\"a\": [\"\\\"]\"],\n\n \"b\":\n 1}").Find("b")->line(), 3);
}

TEST(Parse, SkipsEmptyDocuments) {
  EXPECT_EQ(Parsed("---\n# none\n---\na: 1\n---\n"), R"({"a": 1})");
}

std::string Refusal(absl::string_view text) {
  Report report;
  return std::string(Parse(text, {}, report).status().message());
}

TEST(Parse, RefusesTabsAsIndentationAndKeepsOthers) {
  for (const absl::string_view text : {"a:\n\t- b: 1\n\t\tc: 2", "- b: 1\n\tc: 2", "a: 1\n \tb: 2",
                                       "a: |\n\tcat <<-END\n\t\tx\n\tEND\n", "a:\n-\tb"}) {
    EXPECT_THAT(Refusal(text), ::testing::StartsWith("line 2: this line is indented with a tab"));
  }
  EXPECT_EQ(Parsed("a: |\n  x\n  \ty\n"), R"({"a": "x\n\ty\n"})");
  EXPECT_THAT(Refusal("{\n\t\"a\": 1\n\t\"b\": 2\n}"), ::testing::HasSubstr("put commas"));
}

TEST(Parse, NamesACommentInJson) {
  for (const absl::string_view text :
       {"// a\n{\n \"a\": 1\n}", "{\n \"a\": 1,\n // b\n \"c\": 2\n}"})
    EXPECT_THAT(Refusal(text), ::testing::HasSubstr("remove the // comments")) << text;
}

TEST(Parse, NamesATemplate) {
  for (const absl::string_view text :
       {"{{- if .Values.on }}\na: 1\n{{- end }}", "a: {{ .Release.Name }}-job\nb: 1",
        "a:\n  {{- toYaml .Values.a | nindent 2 }}\nb: 1", "a: {{ .Values.a }}",
        "a: {{ include \"chart.name\" . }}", R"(a: "{{ include "chart.name" . }}-b")",
        "a:\n  b: 1\n{{ with .Values.c }}\n  c: 1\n"}) {
    EXPECT_THAT(Refusal(text), ::testing::HasSubstr("helm template")) << text;
  }
  for (const absl::string_view text : {"{% for a in b %}\na: 1", "a: {{ name }}"})
    EXPECT_THAT(Refusal(text), ::testing::HasSubstr("is a template")) << text;
  EXPECT_EQ(Parsed("a: '{{ .Values.a }}'"), R"({"a": "{{ .Values.a }}"} SUSPICIOUS_VALUE :1)");
  EXPECT_EQ(Parsed("a: '{{ .Id }}'"), R"({"a": "{{ .Id }}"})");
}

TEST(Parse, NamesCharactersThatLookLikeOthers) {
  EXPECT_THAT(Refusal("a:\u00a01\nb: 2"), ::testing::HasSubstr("a no-break space (U+00A0)"));
  EXPECT_THAT(Refusal("a: 1\nb\uff1a2\nc: 3"), ::testing::HasSubstr("(U+FF1A); type a plain :"));
  for (const absl::string_view text :
       {"a:\n\u00a0\u00a0b: 1", "a:\n- \u2013x", "a:\n- \u201cx\u201d", "a:\n- x\u200b"}) {
    EXPECT_THAT(Parsed(text), ::testing::EndsWith("SUSPICIOUS_VALUE :2")) << text;
  }
  EXPECT_THAT(Parsed("a: it\u2019s 好\uff01\nb: '\u2013x'"), ::testing::EndsWith("\"}"));
  EXPECT_THAT(Parsed(ToYaml(Node::StringList(std::vector{"x\u00a0"}))), ::testing::EndsWith("\"]"));
}

TEST(Parse, GivesTheLineOfASyntaxError) {
  EXPECT_EQ(Parsed("a: 1\nb: \"open\nc: 2\n"), "SYNTAX_ERROR :2");
  EXPECT_EQ(Parsed("a: 1\nb: c: d\n"), "SYNTAX_ERROR :2");
  EXPECT_EQ(Parsed("{\"a\": 1\n \"b\": 2}"), "SYNTAX_ERROR :2");
  EXPECT_EQ(Parsed("a:\n  b: {{ template }}"), "SYNTAX_ERROR :2");
  EXPECT_EQ(Parsed("a: &a [*a]"), "SYNTAX_ERROR :1");
  EXPECT_EQ(Parsed(","), "SYNTAX_ERROR :1");
}

TEST(Parse, PointsInsideAFileThatEndsBeforeItsBracketsClose) {
  for (const absl::string_view end : {"[", "[1,", "{", "{c: 1,", "{c:", "[[1], [", "[1"}) {
    EXPECT_EQ(Parsed(absl::StrCat("a: 1\nb: ", end, "\n\n# c\n")), "SYNTAX_ERROR :2") << end;
  }
}

TEST(Parse, BoundsDepthAndAliasExpansion) {
  EXPECT_EQ(Parsed(std::string(100000, '[')), "LIMIT_EXCEEDED :1");
  EXPECT_EQ(Parsed("a: " + std::string(100000, '[')), "LIMIT_EXCEEDED :1");
  std::string wide = "- &a0 x\n";
  std::string deep = wide;
  for (int i = 1; i < 100; ++i) {
    const std::string alias = absl::StrCat("*a", i - 1, ",");
    absl::StrAppend(&wide, "- &a", i, " [", alias, alias, alias, alias, "]\n");
    absl::StrAppend(&deep, "- &a", i, " [", alias, "]\n");
  }
  EXPECT_THAT(Parsed(wide), ::testing::StartsWith("LIMIT_EXCEEDED"));
  EXPECT_EQ(Parsed(deep), "LIMIT_EXCEEDED :64");
}

TEST(Parse, MeasuresAFileNearTheNodeLimitBeforeItReadsIt) {
  // 11 nodes, and 3 more for each of the anchor's copy and the alias.
  const std::string text = "a: &x [1, 2]\nb: *x\nb: !odd 3\nc: [4]\n# --------\n";
  EXPECT_EQ(Parsed(text, Dialect::kKubectl, {.nodes = 17}),
            R"({"a": [1, 2], "b": "3", "c": [4]} DUPLICATE_KEY b:3 SUSPICIOUS_VALUE :3)");
  // Nothing was built, so the warnings of line 3 are not given.
  EXPECT_EQ(Parsed(text, Dialect::kKubectl, {.nodes = 16}), "LIMIT_EXCEEDED :4");
  EXPECT_EQ(Parsed(text + "d: [", Dialect::kKubectl, {.nodes = 20}), "SYNTAX_ERROR :6");
}

}  // namespace
}  // namespace jobglot::document
