// These use no gRPC, so that ThreadSanitizer can judge them: ./dev sanitize.
#include "service/config/reloader.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "service/config/file_watcher.h"
#include "service/config/snapshot.h"
#include "service/log/log.h"
#include "tests/support/testing.h"

namespace jobglot::service {
namespace {

namespace fs = std::filesystem;

std::string ProfileText(absl::string_view name, absl::string_view image) {
  return absl::StrCat("profiles: [{name: ", name, ", default_image: '", image, "'}]");
}

config::Sources OneFile(const std::string& name, const std::string& text) {
  return {std::make_shared<const config::Source>(config::SourceOfFile({name, text}))};
}

// Empty if there is no such profile.
std::string ImageOf(const Snapshot& snapshot, const std::string& profile) {
  const auto& profiles = snapshot.engine.catalog().profiles;
  return profiles.contains(profile) ? profiles.at(profile)->default_image : "";
}

class Reload : public ::testing::Test {
 protected:
  static void SetUpTestSuite() { StartLog(LogLevel::kError); }
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder_); }

  std::string folder_ = ::testing::TempDir() + "reload-XXXXXX";
  CurrentSnapshot current_;
};

// As a call does; `calls` counts those that have ended.
void CallUntil(const std::atomic<bool>& stop, const CurrentSnapshot& current,
               std::atomic<int>& calls) {
  v1::TranslateRequest request;
  testing::FillFromYaml(
      "{target: kubernetes, profile: a, job: {groups: [{containers: [{command: [x]}]}]}}", request);
  while (!stop) {
    const std::shared_ptr<const Snapshot> snapshot = current.Get();
    v1::TranslateResponse response;
    EXPECT_EQ(snapshot->engine.Translate(request, response), absl::OkStatus());
    EXPECT_EQ(response.config_revision(), snapshot->configuration.revision());
    EXPECT_TRUE(absl::StrContains(response.DebugString(), ImageOf(*snapshot, "a")));
    snapshot->metrics.Of(Method::kTranslate, "kubernetes").Record("a", absl::StatusCode::kOk, {});
    EXPECT_THAT(snapshot->configuration.ReviewOf(*OneFile("c", "[").front()).refusals,
                ::testing::SizeIs(1));
    EXPECT_FALSE(MetricsOf(*snapshot).empty());
    ++calls;
  }
}

TEST_F(Reload, ShowsEachCallOneWholeSnapshot) {
  constexpr int kRounds = 12;
  Reloader reloader({.cache_dir = folder_ + "/cache"}, current_);
  const std::jthread files = WatchFiles({{folder_ + "/f.yaml"}}, reloader);
  reloader.Offer("a", OneFile("a", ProfileText("a", "start")));
  reloader.Flush();

  std::atomic<bool> stop = false;
  std::atomic<int> calls = 0;
  std::vector<std::thread> callers(3);
  for (std::thread& each : callers) each = std::thread([&] { CallUntil(stop, current_, calls); });
  const auto update = [&](const std::string& name) {
    for (int round = 1; round <= kRounds; ++round) {
      reloader.Offer(
          name,
          OneFile(name, round % 3 == 1 ? "[" : ProfileText(name, absl::StrCat("image-", round))));
      reloader.Report(name, v1::WATCH_STATE_SYNCED, absl::StrCat(round));
      std::ofstream(folder_ + "/f.yaml") << ProfileText("f", "file");
      reloader.Flush();
    }
  };
  std::thread other(update, "b");
  update("a");
  other.join();
  while (calls == 0 || ImageOf(*current_.Get(), "f").empty()) std::this_thread::yield();
  stop = true;
  for (std::thread& each : callers) each.join();

  EXPECT_EQ(ImageOf(*current_.Get(), "a"), "image-12");
  EXPECT_EQ(ImageOf(*current_.Get(), "b"), "image-12");
  double counted = 0;
  const std::vector<prometheus::MetricFamily> families = current_.Get()->metrics.Collect();
  for (const auto& series : families.front().metric) counted += series.counter.value;
  EXPECT_EQ(counted, calls);
}

std::shared_ptr<const config::Source> TeamFile(const std::string& name, const std::string& text) {
  config::Source source = config::SourceOfFile({name, text});
  source.from_team = true;
  return std::make_shared<const config::Source>(std::move(source));
}

TEST_F(Reload, ServesOthersWhileOneTeamsValidationGoesOn) {
  std::promise<void> release;
  const auto hang = [released = release.get_future().share()](const std::string& /*name*/) {
    released.wait();
    return "value";
  };
  Reloader reloader({.policy = {.allowed_variables = {"*"}, .environment = hang}}, current_);
  const auto await = [&](const std::string& profile, const std::string& image) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
    while (ImageOf(*current_.Get(), profile) != image &&
           std::chrono::steady_clock::now() < deadline)
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    EXPECT_EQ(ImageOf(*current_.Get(), profile), image);
  };
  reloader.Offer("teams", {TeamFile("a", ProfileText("slow", "old"))});
  await("slow", "old");

  const auto slow = TeamFile("a", R"(profiles:
    - {name: slow, default_image: new, kubernetes: {default-env-vars-from-env: {A: A}}})");
  for (const char* image : {"one", "two"}) {
    reloader.Offer("teams", {slow, TeamFile("b", ProfileText("quick", image))});
    reloader.Offer("files", OneFile("c", ProfileText("own", image)));
    await("quick", image);
    await("own", image);
  }
  EXPECT_EQ(ImageOf(*current_.Get(), "slow"), "old");
  release.set_value();
  await("slow", "new");
  reloader.Offer("teams", {});
  await("slow", "");
}

TEST_F(Reload, CarriesLastGoodVersionsOverARestart) {
  const std::string text = "# café \\\n" + ProfileText("a", "good");
  {
    Reloader first({.cache_dir = folder_}, current_);
    first.Offer("files", OneFile("a\xff", text));
    first.Flush();
  }
  Reloader second({.cache_dir = folder_}, current_);
  second.Offer("files", OneFile("a\xff", "["));
  second.Flush();
  EXPECT_EQ(ImageOf(*current_.Get(), "a"), "good");
  EXPECT_EQ(current_.Get()->configuration.statuses().at(0).state(), v1::SOURCE_STATE_STALE);

  second.Offer("files", {});
  second.Flush();
  EXPECT_THAT(ReadCache(folder_).value_or(Cache{{{"", {}}}}).sources, ::testing::IsEmpty());
}

TEST_F(Reload, KeepsATeamsLastGoodVersionOverTwoRestarts) {
  for (const std::string& text : {ProfileText("a", "good"), std::string("["), std::string("[")}) {
    Reloader reloader({.cache_dir = folder_}, current_);
    reloader.Offer("files", {TeamFile("a", text)});
    reloader.Flush();
    EXPECT_EQ(ImageOf(*current_.Get(), "a"), "good");
    EXPECT_EQ(current_.Get()->configuration.statuses().at(0).state(),
              text == "[" ? v1::SOURCE_STATE_STALE : v1::SOURCE_STATE_CURRENT);
  }
}

TEST_F(Reload, LeavesANameWithItsTeamOverRestarts) {
  const auto owner = TeamFile("b", ProfileText("p", "owner"));
  const auto rival = TeamFile("a", ProfileText("p", "rival"));
  for (const config::Sources& sources : {config::Sources{owner}, {rival, owner}, {rival, owner}}) {
    Reloader reloader({.cache_dir = folder_}, current_);
    reloader.Offer("files", sources);
    reloader.Flush();
    EXPECT_EQ(ImageOf(*current_.Get(), "p"), "owner");
  }
}

TEST_F(Reload, GivesNoNameToTheTeamThatIsValidatedFirst) {
  const auto slow = [](const std::string& /*name*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return "value";
  };
  Reloader reloader({.policy = {.allowed_variables = {"*"}, .environment = slow}}, current_);
  reloader.Offer("files", {TeamFile("a", ProfileText("p", "quick")), TeamFile("b", R"(profiles:
    - {name: p, default_image: slow, kubernetes: {default-env-vars-from-env: {A: A}}})")});
  reloader.Flush();
  EXPECT_EQ(ImageOf(*current_.Get(), "p"), "");
}

// The folder is as the first release wrote it, and must never be written anew.
TEST_F(Reload, OpensTheFirstFormatOfTheCache) {
  fs::copy("tests/service/config/cache-format-1", folder_);
  {
    const Reloader watching(
        {.cache_dir = folder_, .kinds = {v1::SOURCE_KIND_FILE, v1::SOURCE_KIND_CONFIG_MAP}},
        current_);
    EXPECT_EQ(ImageOf(*current_.Get(), "site"), "example.com/site:1");
    EXPECT_EQ(ImageOf(*current_.Get(), "vision/gpu"), "example.com/site:1");
  }
  const Reloader not_watching({.cache_dir = folder_}, current_);
  EXPECT_EQ(ImageOf(*current_.Get(), "vision/gpu"), "");
}

TEST_F(Reload, StartsBesideADamagedCache) {
  for (const char* text :
       {"", "{", "[1]", R"({"format": 2})", R"({"format": 1, "sources": [{"kind": 3}]})"}) {
    std::ofstream(folder_ + "/last-good.json") << text;
    EXPECT_FALSE(ReadCache(folder_).ok()) << text;
    const Reloader reloader({.cache_dir = folder_}, current_);
    EXPECT_THAT(current_.Get()->configuration.statuses(), ::testing::IsEmpty());
  }
}

}  // namespace
}  // namespace jobglot::service
