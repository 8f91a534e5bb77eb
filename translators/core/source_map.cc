#include "translators/core/source_map.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/printable.h"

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

// Readers and writers join so many paths that StrCat would show in their time.
std::string Joined(absl::string_view parent, absl::string_view child, absl::string_view end) {
  // Each value below a key gets a copy of its path, so a path must not grow with the input.
  constexpr size_t kLongest = 512;
  if (parent.size() + child.size() > kLongest) {
    return Printable(absl::StrCat(parent.substr(0, kLongest), parent.empty() ? "" : ".",
                                  child.substr(0, kLongest)),
                     kLongest);
  }
  const size_t dot = parent.empty() || child.empty() ? 0 : 1;
  std::string path(parent.size() + dot + child.size() + end.size(), '.');
  absl::c_copy(end, absl::c_copy(child, absl::c_copy(parent, path.data()) + dot));
  return path;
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
  return Joined(parent, child, "");
}

std::string JoinPath(absl::string_view parent, absl::string_view child, int index) {
  std::array<char, 16> brackets = {'['};
  const size_t last =
      std::to_chars(brackets.begin() + 1, brackets.end() - 1, index).ptr - brackets.data();
  brackets.at(last) = ']';
  return Joined(parent, child, {brackets.data(), last + 1});
}

}  // namespace jobglot
