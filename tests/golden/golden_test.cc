// Runs the cases in cases/FORMAT/NAME/. A case has input.EXT and, for each target, to.TARGET.txt
// with the documents and diagnostics. options.yaml may set fields of the request, and config.yaml
// profiles.
#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/config/load.h"
#include "translators/emulation/runtime_binary.h"
#include "translators/engine/engine.h"

namespace jobglot::testing {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> EntriesOf(const fs::path& folder) {
  std::vector<fs::path> entries(fs::directory_iterator(folder), {});
  std::sort(entries.begin(), entries.end());
  return entries;
}

std::vector<fs::path> AllCases() {
  std::vector<fs::path> cases;
  for (const fs::path& format : EntriesOf("tests/golden/cases")) {
    for (const fs::path& folder : EntriesOf(format)) cases.push_back(folder);
  }
  return cases;
}

// The runtime's bytes change with every build of it, so the stored files leave them out, along with
// the hash in the mark that may follow them.
std::string WithoutRuntime(std::string text) {
  constexpr absl::string_view kEndMark = "# jobglot: end jobglot-run-amd64.xz ";
  constexpr size_t kHashDigits = 8;
  const RuntimeBinary runtime = RuntimeBinaryFor("amd64");
  const std::string halves = absl::Base64Escape(runtime.gz);
  text = absl::StrReplaceAll(text, {{absl::Base64Escape(runtime.bytes), "RUNTIME"},
                                    {halves.substr(0, halves.size() / 2), "RUNTIME"},
                                    {halves.substr(halves.size() / 2), "RUNTIME"},
                                    {absl::Base64Escape(runtime.xz), "RUNTIME"}});
  if (const size_t mark = absl::string_view(text).find(kEndMark); mark != std::string::npos) {
    text.replace(mark + kEndMark.size(), kHashDigits, "HASH");
  }
  return text;
}

std::string Rendered(const v1::TranslateResponse& response) {
  std::string text;
  for (const v1::Document& document : response.documents()) {
    absl::StrAppend(&text, "==> ", document.name(), "\n", WithoutRuntime(document.content()));
  }
  if (!response.diagnostics().empty()) absl::StrAppend(&text, "==> diagnostics\n");
  for (const v1::Diagnostic& diagnostic : response.diagnostics()) {
    const absl::string_view severity =
        absl::StripPrefix(v1::Severity_Name(diagnostic.severity()), "SEVERITY_");
    absl::StrAppend(&text, absl::AsciiStrToLower(severity), " ", Brief(diagnostic), ": ",
                    diagnostic.message(), "\n");
    if (!diagnostic.hint().empty()) absl::StrAppend(&text, "  hint: ", diagnostic.hint(), "\n");
  }
  return text;
}

class Golden : public ::testing::TestWithParam<fs::path> {
 protected:
  void SetUp() override {
    const fs::path& folder = GetParam();
    if (fs::exists(folder / "config.yaml")) {
      const auto catalog = config::LoadCatalog({{"config.yaml", ReadFile(folder / "config.yaml")}});
      ASSERT_TRUE(catalog.ok()) << catalog.status();
      engine_ = Engine(*catalog);
    }
    if (fs::exists(folder / "options.yaml"))
      FillFromYaml(ReadFile(folder / "options.yaml"), request_);
    request_.mutable_source()->set_format(folder.parent_path().filename());
    for (const fs::path& file : EntriesOf(folder)) {
      if (file.stem() == "input") request_.mutable_source()->set_raw_content(ReadFile(file));
    }
    ASSERT_TRUE(request_.source().has_raw_content()) << "the case has no input file";
  }

  v1::TranslateResponse Translate(v1::TranslateRequest request, const std::string& target) const {
    request.set_target(target);
    v1::TranslateResponse response;
    const absl::Status status = engine_.Translate(request, response);
    EXPECT_EQ(status.ok(), !response.documents().empty()) << status;
    return response;
  }

  Engine engine_;
  v1::TranslateRequest request_;
};

TEST_P(Golden, GivesTheExpectedFiles) {
  int compared = 0;
  for (const fs::path& file : EntriesOf(GetParam())) {
    const std::string stem = file.stem();
    if (!stem.starts_with("to.")) continue;
    ExpectFileHolds(file, Rendered(Translate(request_, stem.substr(3))));
    ++compared;
  }
  EXPECT_GT(compared, 0) << "the case has no to.TARGET.txt";
}

TEST_P(Golden, LosesNothingInTheNeutralFile) {
  v1::TranslateRequest direct;
  *direct.mutable_source() = request_.source();
  const std::string& format = request_.source().format();
  const v1::TranslateResponse neutral = Translate(direct, "jobglot");
  if (neutral.documents().empty()) {
    EXPECT_TRUE(Translate(direct, format).documents().empty());
    return;
  }
  v1::TranslateRequest second_leg;
  second_leg.mutable_source()->set_content(Joined(neutral, "---\n"));
  EXPECT_EQ(Joined(Translate(second_leg, format), "---\n"),
            Joined(Translate(direct, format), "---\n"));
}

INSTANTIATE_TEST_SUITE_P(Cases, Golden, ::testing::ValuesIn(AllCases()), [](const auto& each) {
  std::string name = absl::StrCat(each.param.parent_path().filename().string(), "_",
                                  each.param.filename().string());
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !absl::ascii_isalnum(c); }, '_');
  return name;
});

}  // namespace
}  // namespace jobglot::testing
