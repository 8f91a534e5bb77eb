#include "translators/emulation/survey/written_files.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"

namespace jobglot::emulation {
namespace {

// Further ones are not followed, which bounds the work for each path that a script names.
constexpr size_t kMostFollowedFiles = 256;

bool IsFolder(const WrittenFile& file) {
  return file.use == shell::Use::kMakesFolder || file.use == shell::Use::kFills;
}

bool IsNeeded(const WrittenFile& file) {
  return file.crosses_nodes || (!file.is_settled && !file.is_read_back);
}

}  // namespace

void WrittenFiles::Write(WrittenFile file) {
  // What is written into a folder says more than the making of the folder does.
  ForEachAbove(file.path, [](WrittenFile& folder) {
    folder.is_settled |= folder.use == shell::Use::kMakesFolder;
  });
  if (const auto earlier = files_.find(file.path); earlier != files_.end()) {
    WrittenFile& known = earlier->second;
    const bool says_more = known.use == shell::Use::kMakesFolder && file.use != known.use;
    if (!known.crosses_nodes && (!IsNeeded(known) || says_more)) known = std::move(file);
    return;
  }
  if (files_.size() == kMostFollowedFiles) {
    const auto settled = absl::c_find_if(files_, [](auto& each) { return !IsNeeded(each.second); });
    if (settled == files_.end()) return;
    files_.erase(settled);
  }
  std::string path = file.path;
  files_.emplace(std::move(path), std::move(file));
}

void WrittenFiles::Read(absl::string_view path, int command, bool in_task, bool only_inspects) {
  ForEachWithin(path, [&](WrittenFile& file) {
    // Naming a folder does not read all that is in it.
    const bool is_itself = file.path == path || absl::StrContains(path, '*');
    if (file.command == command || !is_itself) return;
    file.is_named = true;
    file.crosses_nodes |= several_nodes_ && (in_task || file.in_task);
    file.is_read_back |= !IsFolder(file) && (file.is_text || !only_inspects);
  });
}

void WrittenFiles::Settle(absl::string_view path) {
  ForEachWithin(path, [](WrittenFile& file) { file.is_settled = true; });
  // A folder that the script picks files from is one to work in.
  ForEachAbove(path, [](WrittenFile& folder) {
    folder.is_settled |= folder.use == shell::Use::kMakesFolder;
  });
}

void WrittenFiles::Remove(absl::string_view path, int conditions) {
  bool is_certain = true;
  ForEachWithin(path, [&](WrittenFile& file) { is_certain &= conditions <= file.conditions; });
  if (is_certain) Settle(path);
}

void WrittenFiles::HoldsLogs(absl::string_view folder) {
  if (log_folders_.size() < kMostFollowedFiles) log_folders_.emplace_back(folder);
}

std::vector<const WrittenFile*> WrittenFiles::Remaining() const {
  std::vector<const WrittenFile*> results;
  for (const auto& entry : files_) {
    const WrittenFile& file = entry.second;
    const bool is_for_logs = file.use == shell::Use::kMakesFolder && !file.is_named &&
                             absl::c_any_of(log_folders_, [&](const std::string& folder) {
                               return shell::IsWithin(folder, file.path);
                             });
    if (file.crosses_nodes || (!file.is_settled && !is_for_logs)) results.push_back(&file);
  }
  absl::c_stable_sort(results, [](auto* a, auto* b) { return a->command < b->command; });
  return results;
}

void WrittenFiles::ForEachWithin(absl::string_view path,
                                 absl::FunctionRef<void(WrittenFile&)> visit) {
  if (files_.empty()) return;
  // Of a pattern, only what comes before the first wildcard and after the last is compared.
  const size_t first_wildcard = path.find_first_of("*?[{");
  const bool is_pattern = first_wildcard != absl::string_view::npos;
  const absl::string_view start = path.substr(0, first_wildcard);
  const absl::string_view end = is_pattern ? path.substr(path.find_last_of("*?[]{}") + 1) : "";
  for (auto each = files_.lower_bound(start);
       each != files_.end() && absl::StartsWith(each->first, start); ++each) {
    if (is_pattern ? absl::EndsWith(each->first, end) : shell::IsWithin(each->first, path))
      visit(each->second);
  }
}

void WrittenFiles::ForEachAbove(absl::string_view path,
                                absl::FunctionRef<void(WrittenFile&)> visit) {
  for (path = shell::FolderOf(path); !path.empty(); path = shell::FolderOf(path)) {
    if (const auto found = files_.find(path); found != files_.end()) visit(found->second);
  }
}

}  // namespace jobglot::emulation
