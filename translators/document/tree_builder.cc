#include "translators/document/tree_builder.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace jobglot::document {

bool Budget::RefuseDepth(int line) {
  report_.AddAt(
      Code::kLimitExceeded, {"", line},
      absl::StrCat("the file nests deeper than the limit of ", limits_.nesting, " levels"),
      "look for a bracket that is not closed");
  return false;
}

bool Budget::RefuseSize(int line) {
  report_.AddAt(Code::kLimitExceeded, {"", line},
                absl::StrCat("with its aliases expanded, the file has more than the limit of ",
                             limits_.nodes, " values"),
                "split the file, or use fewer aliases");
  return false;
}

Node& MapBuilder::Add(absl::string_view key, int line) {
  Node* earlier = keys_.Find(key);
  if (earlier == nullptr) return map_.Add(key);
  if (merged_.erase(key) == 0) {
    report_.AddAt(Code::kDuplicateKey, {std::string(key), line},
                  absl::StrCat(Quoted(key), " is also set on line ", earlier->line(),
                               ", whose value is ignored"),
                  "remove one of the two");
  }
  return *earlier = Node(key, Node());
}

void MapBuilder::Merge(const Node& entry, bool overrides, int line) {
  Node* earlier = keys_.Find(entry.key());
  if (earlier == nullptr) {
    map_.Add(entry.key(), entry);
    merged_.emplace(entry.key(), line);
    return;
  }
  const auto [source, was_own] = merged_.try_emplace(entry.key(), line);
  if (!overrides || (!was_own && source->second == line)) {
    // Of the mappings that one merge key lists, the first wins.
    if (was_own) merged_.erase(source);
    return;
  }
  if (was_own && *earlier != entry) {
    report_.AddAt(Code::kDuplicateKey, {entry.key(), earlier->line()},
                  absl::StrCat("kubectl lets the merge key on line ", line, " override this value"),
                  "put << first in the mapping");
  }
  source->second = line;
  *earlier = entry;
}

}  // namespace jobglot::document
