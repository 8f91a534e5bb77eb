#include "translators/emulation/runtime_binary.h"

#include "absl/strings/match.h"
#include "gtest/gtest.h"

namespace jobglot {
namespace {

// `kubectl apply` copies the ConfigMap, in base64, into an annotation of at most 256 KiB. Ray gets
// the compressed form, in base64 and beside its driver, in one argument of at most 128 KiB.
TEST(RuntimeBinary, EachArchitectureIsEmbeddedWithinItsBudget) {
  constexpr size_t kElfMachineOffset = 18;
  for (const auto& [architecture, machine] : {std::pair{"amd64", 62}, {"arm64", 183}}) {
    SCOPED_TRACE(architecture);
    const RuntimeBinary binary = RuntimeBinaryFor(architecture);
    ASSERT_TRUE(absl::StartsWith(binary.bytes, "\177ELF"));
    EXPECT_EQ(static_cast<unsigned char>(binary.bytes[kElfMachineOffset]), machine);
    EXPECT_LE(binary.bytes.size(), 190'000U);
    EXPECT_TRUE(absl::StartsWith(binary.xz, "\3757zXZ"));
    EXPECT_TRUE(absl::EndsWith(binary.xz, "YZ"));
    EXPECT_LE(binary.xz.size(), 80'000U);
    EXPECT_TRUE(absl::StartsWith(binary.gz, "\037\213"));
  }
}

TEST(RuntimeBinary, AnotherArchitectureIsEmpty) {
  EXPECT_EQ(RuntimeBinaryFor("riscv64").bytes, "");
  EXPECT_EQ(RuntimeBinaryFor("riscv64").xz, "");
}

}  // namespace
}  // namespace jobglot
