// Replays the inputs in cases/TARGET/, each of which once broke a check or crashed.
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "gtest/gtest.h"
#include "tests/fuzz/checks/checks.h"
#include "tests/support/testing.h"

namespace jobglot::fuzz {
namespace {

namespace fs = std::filesystem;

constexpr const char* kCases = "tests/fuzz/cases";

std::vector<fs::path> AllCases() {
  std::vector<fs::path> cases;
  for (const auto& entry : fs::recursive_directory_iterator(kCases)) {
    if (entry.is_regular_file()) cases.push_back(entry);
  }
  std::sort(cases.begin(), cases.end());
  return cases;
}

class Replay : public ::testing::TestWithParam<fs::path> {};

TEST_P(Replay, FindsNoFault) {
  const std::string target = GetParam().parent_path().filename();
  for (const Fault& fault : Check(target, testing::ReadFile(GetParam())))
    ADD_FAILURE() << fault.kind << "\n" << fault.details;
}

INSTANTIATE_TEST_SUITE_P(Cases, Replay, ::testing::ValuesIn(AllCases()), [](const auto& each) {
  std::string name = each.param.lexically_relative(kCases);
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return name;
});

}  // namespace
}  // namespace jobglot::fuzz
