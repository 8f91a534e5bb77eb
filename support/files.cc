#include "support/files.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/status/status.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/status_macros.h"

namespace jobglot::support {
namespace {

namespace fs = std::filesystem;

// Far above what the engine takes, so that its own refusal is the one that users see.
constexpr size_t kMaxFileMebibytes = 64;

absl::Status CannotRead(absl::string_view name, absl::string_view cause) {
  return absl::FailedPreconditionError(absl::StrCat("cannot read ", name, ": ", cause));
}

bool HasConfigExtension(const fs::path& path) {
  const fs::path extension = path.extension();
  return extension == ".yaml" || extension == ".yml" || extension == ".json" || extension == ".txt";
}

absl::StatusOr<std::vector<std::string>> ListConfigFiles(const std::string& path) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return std::vector<std::string>{path};

  std::vector<std::string> found;
  for (fs::recursive_directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    // A dangling link is listed, so that reading it reports the fault.
    std::error_code dangling;
    if (absl::StartsWith(entry->path().filename().native(), ".")) {
      entry.disable_recursion_pending();
    } else if (HasConfigExtension(entry->path()) && !entry->is_directory(dangling)) {
      found.push_back(entry->path());
    }
  }
  if (error) return CannotRead(path, error.message());
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace

absl::StatusOr<std::string> ReadStream(std::FILE* stream, absl::string_view name) {
  std::string bytes;
  std::array<char, 65536> block;
  while (const size_t size = std::fread(block.data(), 1, block.size(), stream)) {
    bytes.append(block.data(), size);
    if (bytes.size() > kMaxFileMebibytes << 20) {
      return CannotRead(name, absl::StrCat("it is larger than ", kMaxFileMebibytes, " MiB"));
    }
  }
  if (std::ferror(stream) != 0) return CannotRead(name, std::generic_category().message(errno));
  return bytes;
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  std::FILE* stream = std::fopen(path.c_str(), "rbe");
  if (stream == nullptr) return CannotRead(path, std::generic_category().message(errno));
  absl::StatusOr<std::string> bytes = ReadStream(stream, path);
  std::fclose(stream);
  return bytes;
}

absl::StatusOr<std::vector<ConfigFile>> ReadConfigFiles(absl::Span<const std::string> paths) {
  std::vector<ConfigFile> files;
  for (const std::string& path : paths) {
    JOBGLOT_ASSIGN_OR_RETURN(std::vector<std::string> names, ListConfigFiles(path));
    for (std::string& name : names) {
      JOBGLOT_ASSIGN_OR_RETURN(std::string bytes, ReadFile(name));
      files.push_back({.name = std::move(name), .bytes = std::move(bytes)});
    }
  }
  return files;
}

absl::StatusOr<std::shared_ptr<const Catalog>> LoadConfig(absl::Span<const std::string> paths,
                                                          std::vector<ConfigFinding>& findings) {
  const absl::StatusOr<std::vector<ConfigFile>> files = ReadConfigFiles(paths);
  if (!files.ok()) return files.status();
  const auto environment = [](const std::string& name) {
    return std::string(absl::NullSafeStringView(std::getenv(name.c_str())));
  };
  return LoadCatalog(*files, {environment}, &findings);
}

}  // namespace jobglot::support
