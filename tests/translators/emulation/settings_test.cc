#include "translators/emulation/settings.h"

#include "gmock/gmock.h"

namespace jobglot::emulation {
namespace {

TEST(Settings, AreReadAsTheRuntimeReadsThem) {
  const Words words = {"A=it's \r\n", "--time=5", R"(B=$'x' "y" \)"};
  EXPECT_EQ(ParseSettings(FormatSettings(words)), words);
  EXPECT_EQ(ParseSettings("A=\"b\" \\\n C=$'d\\'\tE=\\ #\n"), Words({"A=\"b\"", "C=$d\\", "E= #"}));
  EXPECT_EQ(ParseSettings("A='b"), std::nullopt);
}

}  // namespace
}  // namespace jobglot::emulation
