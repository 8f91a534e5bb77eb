#include "translators/core/quantity.h"

#include <tuple>

#include "gtest/gtest.h"

namespace jobglot {
namespace {

TEST(Quantity, ReadsBytesExactlyAndRoundsUp) {
  const std::tuple<absl::string_view, int64_t, bool> cases[] = {
      {"3Gi", 3221225472, false},
      {"3G", 3000000000, false},
      {"2.5Gi", 2684354560, false},
      {"0.18Gi", 193273529, true},
      {"0.15Mi", 157287, true},
      {"188743680m", 188744, true},
      {"512m", 1, true},
      {"1e3", 1000, false},
      {"1E", 1000000000000000000, false},
      {".5Ki", 512, false},
      {"+1.k", 1000, false},
      {"0", 0, false},
      {"1e-999", 1, true},
      {"000000000000000000000007", 7, false},
      {"1.0000000000000000000000001", 2, true}};
  for (const auto& [text, value, rounded] : cases) {
    const absl::StatusOr<Quantity> quantity = ParseUnits(text);
    ASSERT_TRUE(quantity.ok()) << text;
    EXPECT_EQ(quantity->value, value) << text;
    EXPECT_EQ(quantity->rounded, rounded) << text;
  }
}

TEST(Quantity, ReadsThousandths) {
  EXPECT_EQ(ParseMillis("4")->value, 4000);
  EXPECT_EQ(ParseMillis("150m")->value, 150);
  EXPECT_EQ(ParseMillis(".1")->value, 100);
  EXPECT_EQ(ParseMillis("1n")->value, 1);
}

TEST(Quantity, RefusesWhatIsMalformedNegativeOrTooLarge) {
  for (const absl::string_view text : {"", "Gi", "1GB", "1 Gi", "1K", "-1", "1.2.3", "1e", "1e 3",
                                       "8Ei", "1e999", "9223372036854775808", "0x10"}) {
    EXPECT_FALSE(ParseUnits(text).ok()) << text;
  }
}

TEST(Quantity, WritesTheLargestExactUnit) {
  EXPECT_EQ(FormatBytes(3072 * kMebibyte), "3Gi");
  EXPECT_EQ(FormatBytes(2560 * kMebibyte), "2560Mi");
  EXPECT_EQ(FormatBytes(3000000000), "3G");
  EXPECT_EQ(FormatBytes(193273529), "193273529");
  EXPECT_EQ(FormatBytes(0), "0");
  EXPECT_EQ(FormatMillis(2000), "2");
  EXPECT_EQ(FormatMillis(1500), "1500m");
}

}  // namespace
}  // namespace jobglot
