#include "service/config/file_watcher.h"

#include <chrono>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"

namespace jobglot::service {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks{250};
// A file that never comes to rest is read all the same after this many looks.
constexpr int kMostLooksWaited = 4;

// Its files are then unknown rather than gone.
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

}  // namespace

FileWatcher::FileWatcher(std::vector<support::ConfigPath> paths, Feed& feed,
                         std::chrono::milliseconds grace, const config::Sources& cached)
    : paths_(std::move(paths)), feed_(feed), grace_(grace) {
  AwaitMissingPaths(cached);
  Look(/*first=*/true);
  if (paths_.empty()) return;
  thread_ = std::thread([this] {
    std::unique_lock lock(mutex_);
    while (!stop_.wait_for(lock, kBetweenLooks, [this] { return stopping_; })) {
      lock.unlock();
      Look(/*first=*/false);
      lock.lock();
    }
  });
}

FileWatcher::~FileWatcher() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stop_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void FileWatcher::AwaitMissingPaths(const config::Sources& cached) {
  for (const support::ConfigPath& root : paths_) {
    if (std::error_code error; std::filesystem::exists(root.path, error) || error) continue;
    const std::string folder = std::filesystem::path(root.path) / "";
    for (const auto& source : cached) {
      if (source->kind == v1::SOURCE_KIND_FILE && source->from_team == root.from_team &&
          (source->name == root.path || absl::StartsWith(source->name, folder)))
        files_[source->name] = {.read = support::ConfigEntry(), .source = source};
    }
  }
}

bool FileWatcher::IsInGrace(const Sighting& now, Watched& watched) const {
  if ((now && !now->missing) || watched.source == nullptr || watched.source->missing) {
    watched.gone_since.reset();
    return false;
  }
  const auto time = std::chrono::steady_clock::now();
  if (!watched.gone_since) watched.gone_since = time;
  return time - *watched.gone_since < grace_;
}

void FileWatcher::Look(bool first) {
  const std::map<std::string, support::ConfigEntry> entries = support::ListConfigFiles(paths_);
  for (const auto& [path, entry] : entries) files_.try_emplace(path);
  bool changed = first;
  for (auto& [path, watched] : files_) {
    const auto entry = entries.find(path);
    const Sighting now = entry == entries.end() ? Sighting() : entry->second;
    if ((!now && IsInUnlistedFolder(path, entries)) || IsInGrace(now, watched)) continue;
    changed |= Update(path, now, first, watched);
  }
  std::erase_if(files_,
                [](const auto& each) { return !each.second.read && !each.second.last_seen; });
  if (!changed) return;
  config::Sources sources;
  for (const auto& [path, watched] : files_) {
    if (watched.source != nullptr) sources.push_back(watched.source);
  }
  feed_.Offer("files", std::move(sources));
}

bool FileWatcher::Update(const std::string& path, const Sighting& now, bool at_once,
                         Watched& watched) {
  // Half of a file may be valid, and an editor may delete one before it saves it. So a change
  // counts only once two looks agree.
  const bool at_rest = std::exchange(watched.last_seen, now) == now;
  const bool differs = now != watched.read;
  watched.looks_changed = differs ? watched.looks_changed + 1 : 0;
  const bool settled = at_once || at_rest || watched.looks_changed >= kMostLooksWaited;
  if (differs ? !settled : !watched.reread) return false;
  std::error_code ignored;
  watched.reread = differs && !at_rest && std::filesystem::is_regular_file(path, ignored);
  watched.read = now;
  watched.looks_changed = 0;
  if (!now) return std::exchange(watched.source, nullptr) != nullptr;
  config::Source source = support::ReadConfigFile(path, *now);
  if (watched.source != nullptr && *watched.source == source) return false;
  watched.source = std::make_shared<const config::Source>(std::move(source));
  return true;
}

}  // namespace jobglot::service
