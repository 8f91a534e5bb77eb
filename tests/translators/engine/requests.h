// Requests written as YAML, and what the engine answers.
#ifndef JOBGLOT_TESTS_TRANSLATORS_ENGINE_REQUESTS_H_
#define JOBGLOT_TESTS_TRANSLATORS_ENGINE_REQUESTS_H_

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/support/testing.h"
#include "translators/config/load.h"
#include "translators/engine/engine.h"

namespace jobglot::requests {

struct Answer {
  bool ok = false;
  v1::TranslateResponse response;
  // The documents as one file.
  std::string text;

  // The errors and warnings, each as testing::Brief gives it.
  std::vector<std::string> Problems() const {
    std::vector<std::string> problems;
    for (const v1::Diagnostic& each : response.diagnostics()) {
      if (each.severity() != v1::SEVERITY_INFO) problems.push_back(testing::Brief(each));
    }
    return problems;
  }
};

// `fields` are the request's, as the inside of a YAML mapping.
template <typename Request>
Request RequestOf(absl::string_view fields, absl::string_view file) {
  Request request;
  testing::FillFromYaml(absl::StrCat("{", fields, "}"), request);
  if (!file.empty()) request.mutable_source()->set_content(std::string(file));
  return request;
}

inline Answer Ask(const v1::TranslateRequest& request, const Engine& engine = Engine()) {
  Answer answer;
  answer.ok = engine.Translate(request, answer.response).ok();
  answer.text = testing::Joined(answer.response, "---\n");
  return answer;
}

inline Answer Ask(absl::string_view fields, absl::string_view file = "",
                  const Engine& engine = Engine()) {
  return Ask(RequestOf<v1::TranslateRequest>(fields, file), engine);
}

inline v1::Job ReadBack(const Answer& answer) {
  EXPECT_TRUE(answer.ok) << testing::YamlOf(answer.response);
  return testing::JobOf(Ask("target: jobglot", answer.text).text);
}

inline Engine EngineWith(absl::string_view profiles, Limits limits = {}) {
  const auto catalog = config::LoadCatalog({{"a.yaml", absl::StrCat("profiles: ", profiles)}});
  EXPECT_TRUE(catalog.ok()) << catalog.status();
  return Engine(catalog.value_or(BuiltinCatalog()), limits);
}

}  // namespace jobglot::requests

#endif  // JOBGLOT_TESTS_TRANSLATORS_ENGINE_REQUESTS_H_
