// The fuzzer's seeds, and the inputs on which it has found faults.
#include <filesystem>
#include <string>

#include "gtest/gtest.h"
#include "runtime/base/system.h"
#include "tests/runtime/checks/checks.h"

namespace jobglot::run {
namespace {

TEST(RuntimeCases, HaveNoFault) {
  int count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator("tests/runtime/cases")) {
    if (file.is_directory()) continue;
    const auto check = file.path().parent_path().filename() == "wire" ? CheckWire : CheckOptions;
    EXPECT_EQ(check(ReadFile(file.path()).value()), "") << file.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace jobglot::run
