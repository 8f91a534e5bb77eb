#include "translators/shell/words.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/chars.h"

namespace jobglot::shell {
namespace {

// Whether what follows `before` in a word is given to a variable, as in A=x or ${A:-x}.
bool StartsValue(absl::string_view before) {
  for (size_t at = before.find('='); at != absl::string_view::npos; at = before.find('=', at + 1)) {
    size_t start = at;
    while (start > 0 && (kNameCharacters.Has(before[start - 1]) || before[start - 1] == '-'))
      --start;
    if (before[start] != '-') return true;
  }
  return before.rfind("${") != absl::string_view::npos &&
         before.find('}', before.rfind("${")) == absl::string_view::npos;
}

void AppendPathParts(absl::string_view path, std::string& resolved) {
  // Deeper parts are left out, which bounds the work of looking at each folder above a path.
  constexpr int kDeepestPath = 24;
  auto depth = std::count(resolved.begin(), resolved.end(), '/');
  while (!path.empty()) {
    const absl::string_view part = path.substr(0, path.find('/'));
    path = absl::ClippedSubstr(path, part.size() + 1);
    if (part == ".." && depth > 0) {
      resolved.resize(resolved.rfind('/'));
      --depth;
    } else if (!part.empty() && part != ".." && part != "." && depth < kDeepestPath) {
      (resolved += '/').append(part.data(), part.size());
      ++depth;
    }
  }
}

}  // namespace

std::string UnknownPart(absl::string_view name) {
  return std::string(1, kUnknownMark).append(name.data(), name.size()).append(1, kUnknownMark);
}

absl::string_view UnknownRootOf(absl::string_view text) {
  if (text.empty() || text.front() != kUnknownMark) return "";
  return text.substr(1, text.find(kUnknownMark, 1) - 1);
}

std::string TextForMessage(const Word& word, absl::string_view part) {
  constexpr size_t kLongestSearched = 1024;
  const absl::string_view source = word.source.substr(0, kLongestSearched);
  const size_t at = part.empty() ? absl::string_view::npos : source.find(part);
  if (at != absl::string_view::npos && !StartsValue(source.substr(0, at))) return std::string(part);
  std::string text(source);
  std::erase_if(text, [](char c) { return c == '"' || c == '\''; });
  if (const size_t size = NameSize(text); size > 0 && text[size] == '=')
    return absl::StrCat("$", text.substr(0, size));
  if (absl::StartsWith(text, "-")) text.erase(0, text.find('=') + 1);
  for (size_t open = text.find("${"); open != std::string::npos; open = text.find("${", open + 1)) {
    const size_t end = open + 2 + kNameCharacters.RunIn(absl::string_view(text).substr(open + 2));
    if (text[end] != '}') return absl::StrCat(text.substr(0, end), "}");
  }
  return text.find_first_of(" \t\n=") == std::string::npos ? text : "";
}

size_t NameSize(absl::string_view text) {
  return text.empty() || absl::ascii_isdigit(text.front()) ? 0 : kNameCharacters.RunIn(text);
}

absl::string_view FileNameOf(absl::string_view path) { return path.substr(path.rfind('/') + 1); }

absl::string_view FolderOf(absl::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == absl::string_view::npos ? "" : path.substr(0, slash);
}

bool IsWithin(absl::string_view path, absl::string_view folder) {
  return absl::StartsWith(path, folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/');
}

std::string Folders::Resolve(absl::string_view path) const {
  // Longer paths are cut, which bounds the work on each.
  constexpr size_t kLongestPath = 512;
  path = path.substr(0, kLongestPath);
  std::string resolved;
  if (absl::StartsWith(path, "~") || !UnknownRootOf(path).empty()) {
    const absl::string_view root = path.substr(0, path.find('/'));
    resolved = std::string(root.front() == '~' ? home : root);
    path.remove_prefix(root.size());
  } else if (!absl::StartsWith(path, "/")) {
    resolved = std::string(current.substr(0, kLongestPath));
  }
  if (resolved == "/") resolved.clear();
  AppendPathParts(path, resolved);
  return resolved.empty() ? "/" : resolved;
}

}  // namespace jobglot::shell
