#include "service/config/file_watcher.h"

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "support/sleep.h"

namespace jobglot::service {
namespace {

constexpr std::chrono::milliseconds kPollInterval{250};
// A file that keeps changing is read all the same after this many polls.
constexpr int kMostPollsWaited = 4;

// What a poll has found of a file: nothing, if it is not there.
using FileStat = std::optional<support::ConfigEntry>;

struct WatchedFile {
  // Whether the file is gone, but for less than `grace` so far.
  bool IsInGrace(const FileStat& now, std::chrono::milliseconds grace) {
    if ((now && !now->missing) || source == nullptr || source->missing) {
      gone_since.reset();
      return false;
    }
    const auto time = std::chrono::steady_clock::now();
    if (!gone_since) gone_since = time;
    return time - *gone_since < grace;
  }

  // Reads the file if that is due, and returns whether `source` has changed.
  bool Update(const std::string& path, const FileStat& now, bool at_once) {
    // A half-written file may be valid, and an editor may delete a file before it saves it. So a
    // change counts only once two polls agree.
    const bool stable = std::exchange(at_last_poll, now) == now;
    const bool differs = now != at_last_read;
    polls_changed = differs ? polls_changed + 1 : 0;
    const bool due = differs ? at_once || stable || polls_changed >= kMostPollsWaited : read_again;
    if (!due) return false;
    std::error_code ignored;
    read_again = differs && !stable && std::filesystem::is_regular_file(path, ignored);
    at_last_read = now;
    polls_changed = 0;
    if (!now) return std::exchange(source, nullptr) != nullptr;
    config::Source read = support::ReadConfigFile(path, *now);
    if (source != nullptr && *source == read) return false;
    source = std::make_shared<const config::Source>(std::move(read));
    return true;
  }

  FileStat at_last_read;
  FileStat at_last_poll;
  // How many polls in a row have found the file other than it was when it was read.
  int polls_changed = 0;
  // Set when a file is read just after a write: a second write within the same tick of the file
  // system's clock would not show in its time stamp.
  bool read_again = false;
  std::shared_ptr<const config::Source> source;
  std::optional<std::chrono::steady_clock::time_point> gone_since;
};

using WatchedFiles = std::map<std::string, WatchedFile>;

// Whether a folder above `path` cannot be listed. The file is then unknown rather than gone.
bool IsInUnlistedFolder(const std::string& path,
                        const std::map<std::string, support::ConfigEntry>& entries) {
  for (size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    for (const size_t end : {slash, slash + 1}) {
      const auto folder = entries.find(path.substr(0, end));
      if (folder != entries.end() && !folder->second.error.empty() && !folder->second.missing)
        return true;
    }
  }
  return false;
}

WatchedFiles CachedFilesOfMissingPaths(const std::vector<support::ConfigPath>& paths,
                                       const config::Sources& cached) {
  WatchedFiles files;
  for (const support::ConfigPath& root : paths) {
    if (std::error_code error; std::filesystem::exists(root.path, error) || error) continue;
    const std::string folder = std::filesystem::path(root.path) / "";
    for (const auto& source : cached) {
      if (source->kind == v1::SOURCE_KIND_FILE && source->from_team == root.from_team &&
          (source->name == root.path || absl::StartsWith(source->name, folder)))
        files[source->name] = {.at_last_read = support::ConfigEntry(), .source = source};
    }
  }
  return files;
}

void PollFiles(const std::vector<support::ConfigPath>& paths, std::chrono::milliseconds grace,
               bool first, WatchedFiles& files, Reloader& reloader) {
  const std::map<std::string, support::ConfigEntry> entries = support::ListConfigFiles(paths);
  for (const auto& [path, entry] : entries) files.try_emplace(path);
  bool changed = first;
  for (auto& [path, file] : files) {
    const auto entry = entries.find(path);
    const FileStat now = entry == entries.end() ? FileStat() : entry->second;
    if ((!now && IsInUnlistedFolder(path, entries)) || file.IsInGrace(now, grace)) continue;
    changed |= file.Update(path, now, first);
  }
  std::erase_if(files, [](const auto& each) {
    return !each.second.at_last_read && !each.second.at_last_poll;
  });
  if (!changed) return;
  config::Sources sources;
  for (const auto& [path, file] : files) {
    if (file.source != nullptr) sources.push_back(file.source);
  }
  reloader.Offer("files", std::move(sources));
}

}  // namespace

std::jthread WatchFiles(std::vector<support::ConfigPath> paths, Reloader& reloader,
                        std::chrono::milliseconds grace, const config::Sources& cached) {
  WatchedFiles files = CachedFilesOfMissingPaths(paths, cached);
  PollFiles(paths, grace, /*first=*/true, files, reloader);
  if (paths.empty()) return {};
  return std::jthread([paths = std::move(paths), files = std::move(files), grace,
                       &reloader](const std::stop_token& stop) mutable {
    while (support::SleepFor(stop, kPollInterval))
      PollFiles(paths, grace, /*first=*/false, files, reloader);
  });
}

}  // namespace jobglot::service
