#include "support/config_files.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "support/files.h"

namespace jobglot::support {
namespace {

namespace fs = std::filesystem;

class Lister {
 public:
  void Add(const ConfigPath& root) {
    from_team_ = root.from_team;
    std::error_code ignored;
    root_ = fs::canonical(root.path, ignored);
    Visit(root.path, /*named=*/true);
  }

  std::map<std::string, ConfigEntry> Release() { return std::move(entries_); }

 private:
  void Visit(const std::string& path, bool named) {
    const bool wanted = named || config::HasConfigExtension(path);
    struct stat facts {};
    if (stat(path.c_str(), &facts) != 0) {
      const int error = errno;
      if (wanted) Refuse(path, std::generic_category().message(error), error == ENOENT);
      return;
    }
    const bool is_folder = S_ISDIR(facts.st_mode);
    if (!is_folder && !wanted) return;
    if (!named && LeavesTeamsFolder(path)) {
      Refuse(path, "it is a link to a place outside its folder");
    } else if (!seen_.emplace(facts.st_dev, facts.st_ino).second) {
      return;
    } else if (is_folder) {
      VisitFolder(path);
    } else if (!named && !S_ISREG(facts.st_mode)) {
      Refuse(path, "it is not a regular file");  // Reading a pipe could wait for ever.
    } else {
      entries_[path] = {from_team_, absl::StrCat(facts.st_ino, " ", facts.st_size, " ",
                                                 facts.st_ctim.tv_sec, ".", facts.st_ctim.tv_nsec)};
    }
  }

  void VisitFolder(const std::string& path) {
    std::vector<std::string> below;
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
      if (!absl::StartsWith(entry->path().filename().native(), ".")) below.push_back(entry->path());
    }
    if (error) Refuse(path, error.message());
    std::sort(below.begin(), below.end());
    for (const std::string& each : below) Visit(each, /*named=*/false);
  }

  // A finding may quote a file, so a team must not get the daemon to read one of its own.
  bool LeavesTeamsFolder(const std::string& path) const {
    std::error_code ignored;
    return from_team_ &&
           !absl::StartsWith((fs::canonical(path, ignored) / "").native(), (root_ / "").native());
  }

  void Refuse(const std::string& path, std::string error, bool missing = false) {
    entries_[path] = {.from_team = from_team_, .error = std::move(error), .missing = missing};
  }

  bool from_team_ = false;
  fs::path root_;
  std::set<std::pair<dev_t, ino_t>> seen_;
  std::map<std::string, ConfigEntry> entries_;
};

}  // namespace

std::vector<ConfigPath> ConfigPaths(absl::Span<const std::string> own,
                                    absl::Span<const std::string> teams) {
  std::vector<ConfigPath> paths;
  for (const std::string& path : own) paths.push_back({path, false});
  for (const std::string& path : teams) paths.push_back({path, true});
  return paths;
}

std::map<std::string, ConfigEntry> ListConfigFiles(absl::Span<const ConfigPath> paths) {
  Lister lister;
  for (const bool from_team : {true, false}) {
    for (const ConfigPath& path : paths) {
      if (path.from_team == from_team) lister.Add(path);
    }
  }
  return lister.Release();
}

config::Source ReadConfigFile(const std::string& path, const ConfigEntry& entry) {
  config::Source source{.name = path, .from_team = entry.from_team, .missing = entry.missing};
  if (!entry.error.empty()) {
    source.read_error = absl::StrCat("cannot read ", path, ": ", entry.error);
  } else if (absl::StatusOr<std::string> bytes = ReadFile(path); bytes.ok()) {
    source.files.push_back({path, *std::move(bytes)});
  } else {
    source.read_error = std::string(bytes.status().message());
  }
  return source;
}

config::Sources ReadConfigFiles(absl::Span<const ConfigPath> paths) {
  config::Sources sources;
  for (const auto& [path, entry] : ListConfigFiles(paths)) {
    sources.push_back(std::make_shared<const config::Source>(ReadConfigFile(path, entry)));
  }
  return sources;
}

std::string OwnVariable(const std::string& name) {
  return std::string(absl::NullSafeStringView(std::getenv(name.c_str())));
}

}  // namespace jobglot::support
