// What the tests of several folders share.
#ifndef JOBGLOT_TESTS_SUPPORT_TESTING_H_
#define JOBGLOT_TESTS_SUPPORT_TESTING_H_

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/document/node.h"

namespace jobglot::testing {

// Each of these fails the running test if it cannot do its work.
std::string ReadFile(const std::filesystem::path& path);
std::vector<document::Node> ParseAll(absl::string_view yaml);
document::Node ParseOne(absl::string_view yaml);
void FillFromYaml(absl::string_view yaml, google::protobuf::Message& message);
v1::Job JobOf(absl::string_view yaml);

std::string YamlOf(const google::protobuf::Message& message);

// The documents as one file, if their format has a separator.
std::string Joined(const v1::TranslateResponse& response, absl::string_view separator);

// Expects the file to hold `actual`. With UPDATE_GOLDEN=1 in the environment, writes it instead.
void ExpectFileHolds(const std::filesystem::path& path, const std::string& actual);

// "CODE path:line", which is what tests compare; the line is left out if it is zero.
std::string Brief(const v1::Diagnostic& diagnostic);

template <typename Diagnostics>
std::vector<std::string> Briefs(const Diagnostics& diagnostics) {
  std::vector<std::string> briefs;
  briefs.reserve(diagnostics.size());
  for (const v1::Diagnostic& diagnostic : diagnostics) briefs.push_back(Brief(diagnostic));
  return briefs;
}

}  // namespace jobglot::testing

#endif  // JOBGLOT_TESTS_SUPPORT_TESTING_H_
