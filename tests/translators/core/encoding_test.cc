#include "translators/core/encoding.h"

#include <string>

#include "gmock/gmock.h"
#include "tests/support/testing.h"

namespace jobglot {
namespace {

using std::string_literals::operator""s;

// The text, or the diagnostic.
std::string Decoded(const std::string& bytes, absl::string_view encoding = "") {
  Report report;
  const absl::StatusOr<std::string> text = DecodeText(bytes, encoding, report);
  return text.ok() ? *text : testing::Brief(report.diagnostics().at(0));
}

TEST(DecodeText, FollowsAByteOrderMarkWhateverIsStated) {
  for (const std::string& bytes :
       {"\uFEFFaé€\r\n"s, "\xFF\xFE\x61\0\xE9\0\xAC\x20\r\0\n\0"s, "\xFE\xFF\0a\0\xE9\x20\xAC\0\r"s,
        "\xFF\xFE\0\0a\0\0\0\xE9\0\0\0\xAC\x20\0\0\n\0\0\0"s}) {
    EXPECT_EQ(Decoded(bytes), "aé€\n");
    EXPECT_EQ(Decoded(bytes, "GBK"), "aé€\n");
  }
  EXPECT_EQ(Decoded("\xFE\xFF\xD8\x3D\xDE\x00"s), "😀");
}

TEST(DecodeText, ReadsTheStatedEncoding) {
  EXPECT_EQ(Decoded("ls \xCA\xFD\xBE\xDD\r\n", "GBK"), "ls 数据\n");
  EXPECT_EQ(Decoded("a\xE9\x80", "windows-1252"), "aé€");
  EXPECT_EQ(Decoded("a\0\xE9\0"s, "utf-16le"), "aé");
  EXPECT_EQ(Decoded("\x95\x5C ~\\", "shift_jis"), "表 ~\\");
  // This converter holds a letter back, in case an accent follows.
  EXPECT_EQ(Decoded("a", "CP1258"), "a");
  EXPECT_EQ(Decoded(std::string(10000, '\x80'), "cp1252").size(), 30000);
  EXPECT_EQ(Decoded("", "GBK"), "");
}

TEST(DecodeText, GuessesNothingAndNamesTheLine) {
  for (const std::string& bytes : {"é\nls \xCA\xFD\xBE\xDD\n"s, "a\rcaf\xE9\r"s, "ab\ncd\0"s,
                                   "\xFF\xFE\n\0\x3D\xD8"s, "\xFF\xFE\n\0b"s}) {
    EXPECT_EQ(Decoded(bytes), "SYNTAX_ERROR :2");
  }
  EXPECT_EQ(Decoded("a\0\n\0"s), "SYNTAX_ERROR :1");
  EXPECT_EQ(Decoded("a\n\n\xCA", "GBK"), "SYNTAX_ERROR :3");
}

TEST(DecodeText, RefusesWhatIsNoEncodingsName) {
  for (const absl::string_view name : {"klingon", "GBK//IGNORE", " ", "-", "../GBK"})
    EXPECT_EQ(Decoded("a", name), "INVALID_VALUE source.encoding") << name;
}

TEST(DecodeText, OffersTheFlagOnlyWhereItApplies) {
  Report job;
  Report configuration;
  EXPECT_THAT(DecodeText("\xE9", "", job).status().message(), ::testing::HasSubstr("--encoding"));
  EXPECT_THAT(std::string(DecodeText("\xE9", configuration).status().message()),
              ::testing::EndsWith("(save the file as UTF-8)"));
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
