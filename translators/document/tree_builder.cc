#include "translators/document/tree_builder.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace jobglot::document {

bool Budget::AllowDepth(int depth, int line) {
  if (depth <= limits_.nesting) return true;
  report_.AddAt(
      Code::kLimitExceeded, {"", line},
      absl::StrCat("the file nests deeper than the limit of ", limits_.nesting, " levels"),
      "look for a bracket that is not closed");
  return false;
}

bool Budget::Spend(int64_t nodes, int line) {
  spent_ += nodes;
  if (spent_ <= limits_.nodes) return true;
  report_.AddAt(Code::kLimitExceeded, {"", line},
                absl::StrCat("with its aliases expanded, the file has more than the limit of ",
                             limits_.nodes, " values"),
                "split the file, or use fewer aliases");
  return false;
}

Node* MapBuilder::Find(absl::string_view key) {
  constexpr size_t kLargeMap = 16;
  std::vector<Node>& entries = map_.children();
  if (entries.size() < kLargeMap) return map_.Find(key);
  for (size_t i = positions_.size(); i < entries.size(); ++i)
    positions_.emplace(entries[i].key(), i);
  const auto found = positions_.find(key);
  return found == positions_.end() ? nullptr : &entries[found->second];
}

void MapBuilder::Add(absl::string_view key, Node&& value) {
  Node* earlier = Find(key);
  if (earlier == nullptr) {
    map_.Add(key, std::move(value));
    return;
  }
  if (merged_.erase(key) == 0) {
    report_.AddAt(Code::kDuplicateKey, {std::string(key), value.line()},
                  absl::StrCat(Quoted(key), " is also set on line ", earlier->line(),
                               ", whose value is ignored"),
                  "remove one of the two");
  }
  value.set_key(key);
  *earlier = std::move(value);
}

void MapBuilder::Merge(const Node& entry, bool overrides, int line) {
  Node* earlier = Find(entry.key());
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
