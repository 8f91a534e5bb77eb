// Sources for a configuration, and what it then serves as short texts.
#ifndef JOBGLOT_TESTS_TRANSLATORS_CONFIG_CONFIG_TESTING_H_
#define JOBGLOT_TESTS_TRANSLATORS_CONFIG_CONFIG_TESTING_H_

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "translators/config/configuration.h"
#include "translators/engine/engine.h"

namespace jobglot::config {

using SourcePointer = std::shared_ptr<const Source>;
using TextMap = std::map<std::string, std::string>;

inline constexpr const char* kBroken = "profiles:\n  - name: [\n";

inline SourcePointer OwnFile(std::string name, std::string text, bool from_team = false) {
  Source source = SourceOfFile({std::move(name), std::move(text)});
  source.from_team = from_team;
  return std::make_shared<const Source>(std::move(source));
}

// `name` is "namespace/name".
inline SourcePointer ConfigMap(const std::string& name, const TextMap& data, int second = 0) {
  document::Node object = document::Node::Map();
  document::Node& metadata = object.At("metadata");
  metadata.Add("namespace", name.substr(0, name.find('/')));
  metadata.Add("name", name.substr(name.find('/') + 1));
  metadata.Add("creationTimestamp", absl::StrCat("2026-01-01T00:00:0", second, "Z"));
  for (const auto& [key, text] : data) object.At("data").Add(key, text);
  return std::make_shared<const Source>(SourceOfConfigMap(object));
}

inline SourcePointer TeamMap(const std::string& name, const std::string& text, int second = 0) {
  return ConfigMap(name, {{"a.yaml", text}}, second);
}

inline std::string WithImage(absl::string_view name, absl::string_view image) {
  return absl::StrCat("profiles: [{name: ", name, ", default_image: ", image, "}]");
}

inline std::string BackendAt(absl::string_view name, absl::string_view endpoint) {
  return absl::StrCat("backends: [{name: ", name, ", endpoint: '", endpoint, "'}]");
}

inline std::string QueueFile(absl::string_view name, absl::string_view pool = "pool") {
  return absl::StrCat("{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: ",
                      name, "}, spec: {clusterQueue: ", pool, "}}");
}

// "name STATE CODE" for each source, with the code of its first finding.
inline std::vector<std::string> States(const Configuration& configuration) {
  std::vector<std::string> states;
  for (const v1::ConfigSource& each : configuration.statuses()) {
    const std::string state = v1::SourceState_Name(each.state()).substr(sizeof("SOURCE_STATE"));
    states.push_back(
        absl::StrCat(each.name(), " ", state,
                     each.diagnostics().empty() ? "" : " " + each.diagnostics(0).code()));
  }
  return states;
}

inline TextMap Images(const Configuration& configuration) {
  TextMap images;
  const auto catalog = configuration.MakeCatalog();
  for (const auto& [name, profile] : catalog->profiles) images[name] = profile->default_image;
  return images;
}

inline std::string QueueNames(const Configuration& configuration, const std::string& profile = "") {
  v1::ListQueuesRequest request;
  request.set_profile(profile);
  v1::ListQueuesResponse response;
  EXPECT_EQ(Engine(configuration.MakeCatalog()).ListQueues(request, response), absl::OkStatus());
  return absl::StrJoin(response.queues(), " ",
                       [](std::string* out, const v1::Queue& queue) { *out += queue.name(); });
}

}  // namespace jobglot::config

#endif  // JOBGLOT_TESTS_TRANSLATORS_CONFIG_CONFIG_TESTING_H_
