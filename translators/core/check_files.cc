#include "translators/core/check_files.h"

#include <algorithm>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace jobglot {
namespace {

constexpr size_t kLongestFilePath = 1024;
// Linux takes 255 bytes, and a temporary name is longer than the file's own.
constexpr size_t kLongestFileName = 200;

bool HasControlCharacter(absl::string_view path) {
  return absl::c_any_of(path, [](char c) { return absl::ascii_iscntrl(c); });
}

bool IsPlainRelativePath(absl::string_view path) {
  const auto names = absl::StrSplit(path, '/');
  return std::none_of(names.begin(), names.end(), [](absl::string_view name) {
    return name.empty() || name == "." || name == "..";
  });
}

bool HasLongName(absl::string_view path) {
  const auto names = absl::StrSplit(path, '/');
  return std::any_of(names.begin(), names.end(),
                     [](absl::string_view name) { return name.size() > kLongestFileName; });
}

void CheckFilePath(const std::string& path, const Checker& check) {
  if (path.size() > kLongestFilePath || HasLongName(path)) {
    check.Refuse(Code::kLimitExceeded, "path",
                 absl::StrCat("a path has at most ", kLongestFilePath,
                              " bytes, and each name in it at most ", kLongestFileName),
                 "shorten it");
  } else if (HasControlCharacter(path)) {
    check.Refuse(Code::kInvalidValue, "path",
                 absl::StrCat(Quoted(path), " holds a control character"), "rename the file");
  } else if (!IsPlainRelativePath(path) || absl::StartsWith(path, "..")) {
    check.Refuse(Code::kInvalidValue, "path",
                 absl::StrCat(Quoted(path), " is not a file inside the submit folder"),
                 R"(give a relative path without "." or "..", such as conf/run.yaml)");
  }
}

// Whether two files would have one path, or one would be the other's folder.
bool PathsCollide(const std::string& a, const std::string& b) {
  return a == b || absl::StartsWith(a, b + "/") || absl::StartsWith(b, a + "/");
}

}  // namespace

size_t IncludedBytes(const v1::Job& job) {
  size_t bytes = 0;
  for (const v1::File& file : job.files()) bytes += file.path().size() + file.content().size();
  return bytes;
}

void CheckSubmitFolder(const v1::Job& job, const Checker& check) {
  const std::string& folder = job.submit_directory();
  if (!folder.empty() &&
      (folder.front() != '/' || HasControlCharacter(folder) || folder.size() > kLongestFilePath)) {
    check.Refuse(Code::kInvalidValue, "submit_directory",
                 absl::StrCat(Quoted(folder), " cannot be the submit folder"),
                 absl::StrCat("give an absolute path of up to ", kLongestFilePath,
                              " bytes, without control characters"));
  }
  const size_t bytes = IncludedBytes(job);
  if (job.files_size() > kMostIncludedFiles || bytes > kMostIncludedBytes) {
    return check.Refuse(
        Code::kLimitExceeded, "files",
        absl::StrCat(job.files_size(), " included files have ", bytes, " bytes, and the limit is ",
                     kMostIncludedFiles, " files with ", kMostIncludedBytes, " bytes in all"),
        "put larger files into the image, or on a volume");
  }
  for (int i = 0; i < job.files_size(); ++i) {
    const std::string& path = job.files(i).path();
    const Checker item = check.In("files", i);
    CheckFilePath(path, item);
    const auto end = job.files().begin() + i;
    const auto other = std::find_if(job.files().begin(), end, [&](const v1::File& earlier) {
      return PathsCollide(earlier.path(), path);
    });
    if (other == end) continue;
    item.Refuse(Code::kConflict, "path",
                absl::StrCat(Quoted(path), " cannot lie beside the file ", Quoted(other->path())),
                "keep one of the two");
  }
}

}  // namespace jobglot
