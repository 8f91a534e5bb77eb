#include "tests/support/testing.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "translators/document/bind.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

namespace jobglot::testing {

std::string ReadFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << path;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::vector<document::Node> ParseAll(absl::string_view yaml) {
  Report report;
  auto documents = document::Parse(yaml, Limits(), report, document::Dialect::kPlain);
  EXPECT_TRUE(documents.ok()) << documents.status() << "\n" << yaml;
  return std::move(documents).value_or(std::vector<document::Node>());
}

document::Node ParseOne(absl::string_view yaml) {
  std::vector<document::Node> documents = ParseAll(yaml);
  EXPECT_EQ(documents.size(), 1) << yaml;
  return documents.empty() ? document::Node() : std::move(documents.front());
}

void FillFromYaml(absl::string_view yaml, google::protobuf::Message& message) {
  Report report;
  document::Bind(ParseOne(yaml), "", message, report);
  EXPECT_FALSE(report.has_errors()) << report.status() << "\n" << yaml;
}

v1::Job JobOf(absl::string_view yaml) {
  v1::Job job;
  FillFromYaml(yaml, job);
  return job;
}

std::string YamlOf(const google::protobuf::Message& message) {
  return document::ToYaml(document::FromMessage(message));
}

std::string Joined(const v1::TranslateResponse& response, absl::string_view separator) {
  std::string text;
  for (const v1::Document& document : response.documents()) {
    absl::StrAppend(&text, text.empty() ? "" : separator, document.content());
  }
  return text;
}

void ExpectFileHolds(const std::filesystem::path& path, const std::string& actual) {
  if (std::getenv("UPDATE_GOLDEN") != nullptr) {
    EXPECT_TRUE(std::ofstream(path, std::ios::binary) << actual) << path;
    return;
  }
  EXPECT_EQ(ReadFile(path), actual) << path << ": if the change is right, run with UPDATE_GOLDEN=1";
}

std::string Brief(const v1::Diagnostic& diagnostic) {
  return absl::StrCat(diagnostic.code(), " ", diagnostic.path(),
                      diagnostic.line() > 0 ? absl::StrCat(":", diagnostic.line()) : "");
}

}  // namespace jobglot::testing
