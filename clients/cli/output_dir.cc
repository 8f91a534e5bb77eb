#include "clients/cli/output_dir.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/reporter.h"
#include "support/files.h"
#include "translators/core/status_macros.h"

namespace jobglot::cli {
namespace {

namespace fs = std::filesystem;

// The name may come from a server, so it is not trusted to stay in the folder.
fs::path PlainName(std::string name) {
  for (char& each : name) {
    if (!absl::ascii_isalnum(each) && each != '.' && each != '-') each = '_';
  }
  if (name.empty() || name.front() == '.' || name.front() == '-') name.insert(0, "job");
  return name;
}

class FileNamer {
 public:
  FileNamer(fs::path folder, absl::Span<const std::string> kept) : folder_(std::move(folder)) {
    for (const std::string& path : kept) {
      struct stat file {};
      if (stat(path.c_str(), &file) == 0) kept_.emplace(file.st_dev, file.st_ino);
    }
  }

  fs::path Claim(const std::string& wanted) {
    const fs::path plain = PlainName(wanted);
    int& number = tries_[plain.native()];
    while (true) {
      fs::path name = plain.stem();
      if (++number > 1) name += absl::StrCat("-", number);
      name += plain.extension();
      // Some file systems ignore case.
      const bool is_new = claimed_.insert(absl::AsciiStrToLower(name.native())).second;
      if (is_new && MayReplace(folder_ / name)) return folder_ / name;
    }
  }

 private:
  bool MayReplace(const fs::path& path) const {
    struct stat file {};
    if (stat(path.c_str(), &file) != 0) return true;
    return !S_ISDIR(file.st_mode) && !kept_.contains({file.st_dev, file.st_ino});
  }

  fs::path folder_;
  absl::flat_hash_set<std::pair<dev_t, ino_t>> kept_;
  absl::flat_hash_set<std::string> claimed_;
  absl::flat_hash_map<std::string, int> tries_;
};

absl::Status CannotWrite(const fs::path& path, int error) {
  return absl::FailedPreconditionError(
      absl::StrCat("cannot write ", path.native(), ": ", std::generic_category().message(error)));
}

absl::Status WriteNewFile(const fs::path& path, const std::string& content) {
  std::FILE* stream = std::fopen(path.c_str(), "wbxe");
  if (stream == nullptr) return CannotWrite(path.parent_path(), errno);
  const bool whole = std::fwrite(content.data(), 1, content.size(), stream) == content.size();
  if (std::fclose(stream) != 0 || !whole) return CannotWrite(path.parent_path(), errno);
  return absl::OkStatus();
}

bool HoldsAlready(const fs::path& path, const std::string& content) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) != content.size())
    return false;
  const absl::StatusOr<std::string> present = support::ReadFile(path, content.size());
  return present.ok() && *present == content;
}

absl::Status RefuseToReplace(absl::Span<const std::string> paths) {
  const std::string others =
      paths.size() > 1 ? absl::StrCat(", as do ", paths.size() - 1, " more of the files") : "";
  return Refusal(
      absl::StrCat(paths.front(), " exists and has other content", others, "; nothing is written"),
      "choose another --output-dir, or replace what is there with --force");
}

struct FileChange {
  std::string path;
  const std::string* content;
};

// No file is replaced until all have been written.
absl::Status ApplyChanges(const fs::path& folder, absl::Span<const FileChange> changes) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return CannotWrite(folder, error.value());

  std::vector<fs::path> temporaries;
  const absl::Cleanup clean_up = [&temporaries] {
    for (const fs::path& temporary : temporaries) unlink(temporary.c_str());
  };
  for (const FileChange& change : changes) {
    temporaries.push_back(folder / absl::StrCat(".jobglot-", getpid(), "-", temporaries.size()));
    JOBGLOT_RETURN_IF_ERROR(WriteNewFile(temporaries.back(), *change.content));
  }
  // Renaming replaces a symbolic link, where writing would follow it out of the folder.
  for (size_t i = 0; i < temporaries.size(); ++i) {
    fs::rename(temporaries[i], changes[i].path, error);
    if (error) return CannotWrite(changes[i].path, error.value());
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<std::string>> WriteDocuments(const std::string& folder,
                                                        absl::Span<const v1::Document> documents,
                                                        absl::Span<const std::string> kept,
                                                        bool force) {
  FileNamer namer(folder, kept);
  std::vector<std::string> paths;
  std::vector<std::string> in_the_way;
  std::vector<FileChange> changes;
  for (const v1::Document& document : documents) {
    const std::string& path = paths.emplace_back(namer.Claim(document.name()));
    if (HoldsAlready(path, document.content())) continue;
    changes.push_back({path, &document.content()});
    std::error_code missing;
    if (fs::exists(fs::symlink_status(path, missing))) in_the_way.push_back(path);
  }
  if (!force && !in_the_way.empty()) return RefuseToReplace(in_the_way);
  JOBGLOT_RETURN_IF_ERROR(ApplyChanges(folder, changes));
  return paths;
}

}  // namespace jobglot::cli
