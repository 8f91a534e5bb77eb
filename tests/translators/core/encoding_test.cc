#include "translators/core/encoding.h"

#include <string>

#include "gmock/gmock.h"
#include "tests/support/testing.h"

namespace jobglot {
namespace {

using std::string_literals::operator""s;

TEST(DecodeText, GivesOneResultForEveryEncoding) {
  for (const std::string& bytes : {"aé€\n"s,
                                   "\xEF\xBB\xBF"
                                   "aé€\r\n"s,
                                   "a\xE9\x80\n"s, "aé\x80\r"s,
                                   "\xFF\xFE"
                                   "a\0\xE9\0\xAC\x20\r\0\n\0"s,
                                   "a\0\xE9\0\xAC\x20\n\0"s, "\0a\0\xE9\x20\xAC\0\n"s,
                                   "\xFF\xFE\0\0a\0\0\0\xE9\0\0\0\xAC\x20\0\0\n\0\0\0"s}) {
    Report report;
    EXPECT_EQ(DecodeText(bytes, report).value_or("refused"), "aé€\n");
  }
  Report report;
  EXPECT_EQ(DecodeText("\xFE\xFF\xD8\x3D\xDE\x00"s, report).value_or("refused"), "😀");
}

TEST(DecodeText, RefusesWhatIsNotText) {
  for (const std::string& bytes : {"ab\ncd\0"s, "a\0\n\0\x3D\xD8"s, "a\0\n\0b"s}) {
    Report report;
    EXPECT_FALSE(DecodeText(bytes, report).ok());
    EXPECT_THAT(testing::Briefs(report.diagnostics()), ::testing::ElementsAre("SYNTAX_ERROR :2"));
  }
}

TEST(IsUtf8, RefusesOverlongFormsAndSurrogates) {
  EXPECT_TRUE(IsUtf8("a東😀"));
  for (const absl::string_view bad :
       {"\xC0\x80", "\xE0\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE6\x9D"}) {
    EXPECT_FALSE(IsUtf8(bad));
  }
}

}  // namespace
}  // namespace jobglot
