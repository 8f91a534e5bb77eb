#include "tests/fuzz/fuzzer/seeds.h"

#include <filesystem>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "tests/conformance/features.h"
#include "tests/fuzz/checks/checks.h"
#include "tests/support/testing.h"
#include "translators/document/emit.h"

namespace jobglot::fuzz {
namespace {

void AddExcerpts(absl::string_view text, absl::string_view open, absl::string_view close,
                 std::vector<std::string>& texts) {
  const std::vector<absl::string_view> pieces = absl::StrSplit(text, open);
  for (size_t i = 1; i < pieces.size(); ++i)
    texts.emplace_back(pieces[i].substr(0, pieces[i].find(close)));
}

std::vector<std::string> TextsOfTheProject() {
  std::vector<std::string> texts;
  for (const char* folder :
       {"tests/golden/cases", "tests/fuzz/cases", "tests/translators", "examples", "docs"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const std::filesystem::path& path = entry.path();
      if (!entry.is_regular_file() || path.stem().string().starts_with("to.")) continue;
      const std::string text = testing::ReadFile(path);
      if (path.extension() == ".md") {
        AddExcerpts(text, "```yaml\n", "```", texts);
      } else if (path.extension() == ".cc") {
        AddExcerpts(text, R"(R"()", ")\"", texts);
      } else {
        texts.push_back(text);
      }
    }
  }
  return texts;
}

std::string ConfigMapOf(const std::vector<std::string>& sites) {
  document::Node object = testing::ParseOne("{kind: ConfigMap, metadata: {name: site}}");
  for (const std::string& name : sites)
    object.At("data").Add(name, testing::ReadFile("examples/sites/" + name));
  return document::ToYaml(object);
}

std::set<std::string> ConfigSeeds() {
  std::set<std::string> seeds = {ConfigMapOf({"hpc.yaml", "hpc-scontrol.txt"}),
                                 ConfigMapOf({"gpu-cluster.yaml", "gpu-cluster-kueue.yaml"})};
  for (const std::string& text : TextsOfTheProject()) {
    for (const char* mark : {"profiles:", "backends:", "kind: ClusterQueue", "PartitionName="}) {
      if (absl::StrContains(text, mark)) seeds.insert(text);
    }
  }
  return seeds;
}

}  // namespace

std::set<std::string> GatherSeeds(const std::string& target) {
  if (target == kConfigTarget) return ConfigSeeds();
  if (target == kStatusTarget) {
    std::set<std::string> seeds;
    for (const auto& entry : std::filesystem::directory_iterator("tests/fuzz/cases/status"))
      seeds.insert(testing::ReadFile(entry));
    return seeds;
  }
  const Engine engine;
  const BackendTraits& traits = engine.catalog().backends.Find(target)->traits;
  const std::string& command = engine.catalog().backends.Find(target)->format.submit_command;
  std::vector<std::string> texts = TextsOfTheProject();
  const testing::FeatureSet features;
  for (const testing::Feature& feature : features.all())
    texts.push_back(testing::YamlOf(features.JobWith({&feature})));

  std::set<std::string> seeds;
  for (const std::string& text : texts) {
    if (!command.empty() && absl::StartsWith(text, command + " ")) seeds.insert(text);
    v1::DetranslateRequest reading;
    reading.mutable_source()->set_raw_content(text);
    v1::DetranslateResponse read;
    if (!engine.Detranslate(reading, read).ok()) continue;
    v1::TranslateRequest request;
    *request.mutable_source() = reading.source();
    request.set_target(target);
    if (traits.needs_image) request.set_image("example.com/app:1");
    v1::TranslateResponse written;
    if (read.format() == target) {
      seeds.insert(text);
    } else if (engine.Translate(request, written).ok()) {
      seeds.insert(testing::Joined(written, traits.document_separator));
    }
  }
  return seeds;
}

}  // namespace jobglot::fuzz
