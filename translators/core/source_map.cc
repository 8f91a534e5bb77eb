#include "translators/core/source_map.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace jobglot {
namespace {

bool IsPartOf(absl::string_view part, absl::string_view whole) {
  return part.size() > whole.size() && absl::StartsWith(part, whole) &&
         (part[whole.size()] == '.' || part[whole.size()] == '[');
}

absl::string_view ParentOf(absl::string_view field) {
  const size_t end = field.find_last_of(".[");
  return field.substr(0, end == absl::string_view::npos ? 0 : end);
}

}  // namespace

void SourceMap::Record(std::string field, Place place) {
  constexpr size_t kTypicalPlaces = 48;
  if (places_.empty()) places_.reserve(kTypicalPlaces);
  places_.insert_or_assign(std::move(field), std::move(place));
}

void SourceMap::RecordLines(const std::string& field, int text_line, Place place) {
  runs_[field].push_back({text_line, std::move(place)});
}

Place SourceMap::Find(absl::string_view field, int text_line) const {
  if (const auto runs = runs_.find(field); text_line > 0 && runs != runs_.end()) {
    const auto run = std::find_if(runs->second.rbegin(), runs->second.rend(),
                                  [&](const Run& each) { return each.text_line <= text_line; });
    if (run != runs->second.rend())
      return {run->place.path, run->place.line + text_line - run->text_line};
  }
  if (const auto exact = places_.find(field); exact != places_.end()) return exact->second;
  // No one part stands for a whole group or container.
  const Place* part = absl::EndsWith(field, "]") ? nullptr : FirstPartOf(field);
  if (part != nullptr) return *part;
  for (absl::string_view parent = field; !parent.empty();) {
    parent = ParentOf(parent);
    const auto found = places_.find(parent);
    if (found == places_.end()) continue;
    // Where the file names its parts as the Job does, the whole field is the better path.
    const bool same_names = !parent.empty() && found->second.path == parent;
    return same_names ? Place{std::string(field), found->second.line} : found->second;
  }
  return {};
}

const Place* SourceMap::FirstPartOf(absl::string_view field) const {
  const Place* first = nullptr;
  for (const auto& [part, place] : places_) {
    if (!IsPartOf(part, field)) continue;
    if (first == nullptr || std::tie(place.line, place.path) < std::tie(first->line, first->path)) {
      first = &place;
    }
  }
  return first;
}

std::string JoinPath(absl::string_view parent, absl::string_view child) {
  const size_t dot = parent.empty() || child.empty() ? 0 : 1;
  std::string path(parent.size() + dot + child.size(), '.');
  std::copy(parent.begin(), parent.end(), path.data());
  std::copy(child.begin(), child.end(), path.data() + parent.size() + dot);
  return path;
}

std::string JoinPath(absl::string_view parent, absl::string_view child, int index) {
  return absl::StrCat(parent, parent.empty() || child.empty() ? "" : ".", child, "[", index, "]");
}

}  // namespace jobglot
